"use strict";
// Places a graph's nodes, the same way each time. Each connected part starts as a tree round its
// best-connected node and is relaxed by forces. The parts are then packed in rows.
const SPRING = 60;

// Sets x and y on each node. `aspect` is the picture's width over its height.
function arrange(nodes, edges, aspect) {
  const bodies = new Map(nodes.map((node) => [node, { node, near: new Set(), vx: 0, vy: 0 }]));
  for (const { head, tail } of edges.filter((edge) => edge.head !== edge.tail)) {
    bodies.get(head).near.add(bodies.get(tail));
    bodies.get(tail).near.add(bodies.get(head));
  }
  const parts = [];
  for (const root of [...bodies.values()].sort((a, b) => b.near.size - a.near.size)) {
    if (root.depth === undefined) parts.push(relax(plant(root)));
  }
  pack(parts.sort((a, b) => b.length - a.length), aspect);
}

// A breadth-first tree, in which each branch gets an angle by its number of nodes.
function plant(root) {
  const part = [Object.assign(root, { depth: 0, from: 1, angle: 2 * Math.PI })];
  for (const body of part) {
    body.size = 1;
    for (const other of body.near) {
      if (other.depth === undefined) part.push(Object.assign(other, { depth: body.depth + 1, parent: body }));
    }
  }
  for (const body of part.slice(1).reverse()) body.parent.size += body.size;
  const ring = SPRING * Math.max(1, Math.sqrt(part.length) / (part.at(-1).depth + 1));
  for (const body of part) {
    const { parent } = body;
    if (parent) {
      body.angle = (parent.angle * body.size) / (parent.size - 1);
      body.from = parent.from;
      parent.from += body.angle;
    }
    body.x = body.depth * ring * Math.cos(body.from + body.angle / 2);
    body.y = body.depth * ring * Math.sin(body.from + body.angle / 2);
  }
  return part;
}

function relax(part) {
  const steps = part.length < 3 ? 0 : part.length < 1500 ? 200 : 70;
  for (let step = 0; step < steps; step++) {
    const heat = 0.02 ** (step / steps);
    repel(part, 110 * heat);
    for (const body of part) {
      for (const other of body.near) {
        const dx = other.x - body.x, dy = other.y - body.y, length = Math.hypot(dx, dy) || 1;
        const [own, others] = [body.near.size, other.near.size];
        const rest = SPRING * (0.6 + Math.sqrt(Math.max(own, others)) / 6);
        const pull = (heat * (1 - rest / length) * others) / (own + others) / Math.min(own, others);
        body.vx += dx * pull;
        body.vy += dy * pull;
      }
    }
    for (const body of part) {
      body.x += body.vx = (body.vx - body.x * 0.03 * heat) * 0.6;
      body.y += body.vy = (body.vy - body.y * 0.03 * heat) * 0.6;
    }
  }
  return part;
}

// Nodes push each other one by one in neighbouring cells of a grid, and cell by cell further off.
function repel(part, strength) {
  const { width, height } = bounds(part), cells = new Map();
  const side = Math.max(width, height, 1) / Math.max(1, Math.sqrt(part.length) / 2.5);
  for (const body of part) {
    const column = Math.floor(body.x / side), row = Math.floor(body.y / side), key = column * 1e5 + row;
    if (!cells.has(key)) cells.set(key, { column, row, members: [], x: 0, y: 0, vx: 0, vy: 0 });
    const cell = cells.get(key), count = cell.members.push(body);
    cell.x += (body.x - cell.x) / count;
    cell.y += (body.y - cell.y) / count;
  }
  const push = (body, from, mass) => {
    const dx = body.x - from.x, dy = body.y - from.y;
    const force = (strength * mass) / (dx * dx + dy * dy + 50);
    body.vx += dx * force;
    body.vy += dy * force;
  };
  const all = [...cells.values()];
  for (const cell of all) {
    for (const other of all) {
      if (Math.abs(cell.column - other.column) > 1 || Math.abs(cell.row - other.row) > 1) {
        push(cell, other, other.members.length);
      } else for (const body of cell.members) for (const from of other.members) push(body, from, 1);
    }
    for (const body of cell.members) {
      body.vx += cell.vx;
      body.vy += cell.vy;
    }
  }
}

function bounds(points) {
  let left = Infinity, right = -Infinity, bottom = Infinity, top = -Infinity;
  for (const { x, y } of points) {
    left = Math.min(left, x);
    right = Math.max(right, x);
    bottom = Math.min(bottom, y);
    top = Math.max(top, y);
  }
  return { left, top, width: right - left, height: top - bottom };
}

// Small parts fill the room beside a tall one, from the top down.
function pack(parts, aspect) {
  const boxes = parts.map(bounds).map((b) => ({ ...b, width: b.width + 1.5 * SPRING, height: b.height + SPRING }));
  const area = boxes.reduce((sum, box) => sum + box.width * box.height, 0);
  const limit = Math.sqrt(area * 1.15 * aspect);
  let x = 0, rowTop = 0, rowHeight = 0, y = 0, columnWidth = 0;
  boxes.forEach((box, i) => {
    if (y + box.height > rowHeight) [x, y, columnWidth] = [x + columnWidth, 0, 0];
    if (x && !y && x + box.width > limit) [x, rowTop, rowHeight] = [0, rowTop + rowHeight, 0];
    for (const body of parts[i]) {
      Object.assign(body.node, { x: body.x - box.left + x, y: body.y - box.top - rowTop - y });
    }
    y += box.height;
    rowHeight = Math.max(rowHeight, y);
    columnWidth = Math.max(columnWidth, box.width);
  });
}
