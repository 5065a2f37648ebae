"use strict";
// The browser wraps each passage. Each line then gets the room it needs above it: rows of entity
// tags, and over those, lanes of arrows. An arrow to another line runs along the nearer margin.
const TAG = 17, LANE = 17, LINE = 26, PORT = 9, MARGIN = 48;
const HUES = [212, 28, 145, 285, 350, 52, 182, 95, 250, 320];
const USUAL_TYPES = ["PER", "ORG", "LOC", "TIME", "MISC", "NUM", "INDUSTRY"]; // Always the same hues.
const SIGNS = { correct: "✓ ", missed: "− ", invented: "✗ ", "": "" };

const filter = document.getElementById("filter");
const ruler = document.createElement("canvas").getContext("2d");
const hues = new Map();
const hueOf = (type) => {
  if (!hues.has(type)) {
    const taken = new Set(hues.values());
    hues.set(type, HUES.find((hue) => !taken.has(hue)) ?? HUES[hues.size % HUES.length]);
  }
  return hues.get(type);
};
const passages = new Map();
for (const element of document.querySelectorAll(".passage")) {
  const passage = { text: element.textContent, ...JSON.parse(element.dataset.graph) };
  passages.set(element, passage);
  if (passage.links.some((link) => link[4])) document.getElementById("legend").hidden = false;
}
const types = new Set([...passages.values()].flatMap(({ entities }) => entities.map((entity) => entity[2])));
USUAL_TYPES.forEach((type, i) => types.has(type) && hues.set(type, HUES[i]));
types.forEach(hueOf);

function add(parent, name, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function widthOf(text, font) {
  ruler.font = `${font} system-ui, sans-serif`;
  return ruler.measureText(text).width + 8;
}

function boxOf(node, start, end) {
  const range = new Range();
  range.setStart(node, start);
  range.setEnd(node, end);
  return range.getBoundingClientRect();
}

// Give each item the lowest level at which it overlaps no other, short ones first. Tall takes two.
function stack(items) {
  const levels = [];
  for (const item of [...items].sort((a, b) => a.to - a.from - (b.to - b.from))) {
    const clear = (other) => other.to + 2 <= item.from || item.to + 2 <= other.from;
    const taken = () => (item.tall ? [0, 1] : [0]).map((i) => (levels[item.level + i] ??= []));
    for (item.level = 0; !taken().every((level) => level.every(clear)); ) item.level++;
    for (const level of taken()) level.push(item);
  }
  return levels.length;
}

// Replace the wrapped text by one element a line. `units` maps characters to UTF-16 offsets.
function splitLines(element, text, units) {
  const node = new Text(text), lines = [], length = units.length - 1;
  element.replaceChildren(node);
  const topOf = (i) => boxOf(node, units[i], units[i + 1]).top;
  for (let start = 0; start < length; ) {
    const top = topOf(start);
    let end = start + 1;
    for (let past = Math.min(length, start + 2000); end < past; ) {
      const middle = (end + past) >> 1;
      if (topOf(middle) < top + LINE / 2) end = middle + 1;
      else past = middle;
    }
    const div = Object.assign(document.createElement("div"), { className: "line" });
    div.append(text.slice(units[start], units[end]).replace("\n", " "));
    lines.push({ start, end, div, tags: [], runs: [] });
    start = end;
  }
  const all = new DocumentFragment();
  for (const line of lines) all.append(line.div);
  element.replaceChildren(all);
  return lines;
}

// An entity has a tag on each line that it touches. Arrows meet the widest.
function placeEntity([start, end, type, standsFor], lines, units, origin) {
  const tags = lines.filter((line) => line.start < end && start < line.end).map((line) => {
    const inside = [Math.max(start, line.start), Math.min(end, line.end)];
    const box = boxOf(line.div.firstChild, ...inside.map((i) => units[i] - units[line.start]));
    const tag = { line, x: box.left + box.width / 2 - origin, width: box.width, ports: [] };
    line.tags.push(tag);
    return tag;
  });
  return { type, standsFor, text: standsFor || type, tags, anchor: tags.reduce((a, b) => (b.width > a.width ? b : a)) };
}

// An arrow is one horizontal run, or two that a margin joins. Each end is a port on a tag.
function route([headIndex, tailIndex, label, score, mark], entities, width) {
  const ends = [entities[headIndex], entities[tailIndex]];
  const [head, tail] = ends.map((entity) => entity.anchor);
  const side = head.line === tail.line ? null : { x: head.x + tail.x < width ? 0 : width };
  const ports = [[head, tail], [tail, head]].map(([tag, other]) => {
    const port = { tag, toward: (side ?? other).x - tag.x };
    tag.ports.push(port);
    return port;
  });
  const runs = (side ? ports.map((port) => [port, side]) : [ports]).map(([a, b]) => {
    const run = { a, b, line: a.tag.line };
    run.line.runs.push(run);
    return run;
  });
  const length = (run) => Math.abs(run.a.toward);
  const labelled = runs.reduce((a, b) => (length(b) > length(a) ? b : a));
  labelled.text = SIGNS[mark] + label;
  if (side) {
    side.from = Math.min(head.line.start, tail.line.start);
    side.to = Math.max(head.line.start, tail.line.start);
  }
  return { ends, ports, runs, labelled, side, score, mark };
}

function spread(entities, arrows, lines, width) {
  const within = (x, size) => Math.max(size / 2, Math.min(x, width - size / 2));
  for (const { text, tags } of entities) {
    for (const tag of tags) {
      const size = Math.max(tag.width, widthOf(text, "600 10px"), tag.ports.length * PORT);
      tag.from = within(tag.x, size) - size / 2;
      tag.to = tag.from + size;
      // Left-bound arrows leave on the left, the longest innermost, so that they do not cross.
      tag.ports.sort((a, b) => (a.toward > 0) - (b.toward > 0) || b.toward - a.toward);
      const step = size / tag.ports.length;
      tag.ports.forEach((port, i) => (port.x = tag.from + (i + 0.5) * step));
    }
  }
  for (const edge of [0, width]) {
    const sides = arrows.map((arrow) => arrow.side).filter((side) => side?.x === edge);
    const step = Math.min(7, (MARGIN - 12) / stack(sides));
    for (const side of sides) side.x = Math.abs(edge - (MARGIN - 12 - side.level * step));
  }
  let top = 0;
  for (const line of lines) {
    for (const run of line.runs) {
      run.size = run.text ? widthOf(run.text, "12px") : 0;
      run.tall = run.size > 0 && run.size + 10 > Math.abs(run.a.x - run.b.x); // Its label goes above.
      run.x = within((run.a.x + run.b.x) / 2, run.size);
      run.from = Math.min(run.a.x, run.b.x, run.x - run.size / 2);
      run.to = Math.max(run.a.x, run.b.x, run.x + run.size / 2);
    }
    const tags = stack(line.tags) * TAG, lanes = stack(line.runs);
    const room = tags + (lanes && lanes * LANE + 12) + (tags && 6);
    line.div.style.paddingTop = `${room}px`;
    line.y = top + room;
    top = line.y + LINE;
    for (const tag of line.tags) tag.y = line.y - (tag.level + 1) * TAG + 3;
    for (const run of line.runs) run.y = line.y - tags - (run.level + 1) * LANE;
  }
}

function roundedPath(points) {
  const near = ([x, y], [toX, toY]) => {
    const share = Math.min(0.5, 6 / Math.hypot(toX - x, toY - y));
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  const corners = points.slice(1, -1).map(
    (point, i) => `L${near(point, points[i])}Q${point} ${near(point, points[i + 2])}`,
  );
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}

function paint(element, entities, arrows) {
  const svg = add(element, "svg", { "aria-hidden": true });
  const lightOnHover = (group, chosen) => {
    const light = (on) => {
      const parts = chosen().flatMap((a) => [a.group, a.label, ...a.ends.map((end) => end.group)]);
      for (const part of [group, ...parts]) part.classList.toggle("lit", on);
      svg.classList.toggle("focused", on);
    };
    group.onpointerenter = () => light(true);
    group.onpointerleave = () => light(false);
  };
  for (const entity of entities) {
    const kind = entity.standsFor ? "entity stand-in" : "entity";
    entity.group = add(svg, "g", { class: kind, style: `--hue:${hueOf(entity.type)}` });
    for (const { line, x, y, width, from, to } of entity.tags) {
      add(entity.group, "rect", { class: "tint", x: x - width / 2, y: line.y + 2, width, height: 22 });
      add(entity.group, "rect", { class: "tag", x: from, y, width: to - from, height: 14, rx: 3 });
      add(entity.group, "text", { x: (from + to) / 2, y: y + 10.5 }, entity.text);
    }
    lightOnHover(entity.group, () => arrows.filter((arrow) => arrow.ends.includes(entity)));
  }
  for (const arrow of arrows) {
    const { ports: [head, tail], runs, side } = arrow, first = runs[0].y, last = runs.at(-1).y;
    const margin = side ? [[side.x, first], [side.x, last]] : [];
    const points = [[head.x, head.tag.y], [head.x, first], ...margin, [tail.x, last]];
    arrow.group = add(svg, "g", { class: `arrow ${arrow.mark}` });
    add(arrow.group, "path", { d: roundedPath([...points, [tail.x, tail.tag.y - 6]]) });
    add(arrow.group, "path", { class: "tip", d: `M${tail.x},${tail.tag.y - 1}l-3,-6h6z` });
  }
  for (const arrow of arrows) {
    const { x, size, text, tall } = arrow.labelled, y = arrow.labelled.y - (tall ? 9 : 0);
    arrow.label = add(svg, "g", { class: `label ${arrow.mark}` });
    add(arrow.label, "rect", { x: x - size / 2, y: y - 7, width: size, height: 14, rx: 3 });
    add(arrow.label, "text", { x, y: y + 4 }, text);
    if (arrow.score !== null) add(arrow.label, "title", {}, `score ${arrow.score.toFixed(2)}`);
    lightOnHover(arrow.label, () => [arrow]);
  }
}

function draw(element) {
  const passage = passages.get(element), { left, width } = element.getBoundingClientRect();
  const state = `${width} ${filter.value}`;
  if (passage.state === state || width <= 2 * MARGIN) return;
  passage.state = state;
  const units = [0];
  for (const character of passage.text) units.push(units.at(-1) + character.length);
  const lines = (passage.lines = splitLines(element, passage.text, units));
  const entities = passage.entities.map((entity) => placeEntity(entity, lines, units, left));
  const arrows = passage.links
    .filter((link) => (link[3] ?? 1) >= filter.valueAsNumber)
    .map((link) => route(link, entities, width));
  spread(entities, arrows, lines, width);
  paint(element, entities, arrows);
}

// Passages change height as they are drawn, so the line is found after its neighbours are.
function scrollToText(record, offset) {
  const all = [...document.querySelectorAll("article")[record].querySelectorAll(".passage")];
  const element = all.findLast((passage) => passages.get(passage).start <= offset);
  element.scrollIntoView();
  draw(element);
  const { start, lines } = passages.get(element);
  const { div } = lines.findLast((line) => start + line.start <= offset);
  document.querySelector(".found")?.classList.remove("found");
  div.classList.add("found");
  requestAnimationFrame(() => setTimeout(() => div.scrollIntoView({ block: "center" })));
}

const inSight = new Set();
const watcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) inSight[isIntersecting ? "add" : "delete"](target);
  inSight.forEach(draw);
}, { rootMargin: "1000px" });
passages.forEach((_, element) => watcher.observe(element));

filter.oninput = () => {
  const rows = [...document.querySelectorAll("tr")];
  for (const row of rows) row.hidden = Number(row.dataset.score) < filter.valueAsNumber;
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${rows.length} shown`;
  document.querySelector("output").textContent = filter.valueAsNumber.toFixed(2);
  inSight.forEach(draw);
};
filter.oninput();
onresize = () => inSight.forEach(draw);
onbeforeprint = () => passages.forEach((_, element) => draw(element));
// In a notebook the page sits in a frame, which grows to fit it.
new ResizeObserver(() => {
  document.body.style.setProperty("--header", `${document.querySelector("header").offsetHeight}px`);
  const height = document.getElementById("network") ? 760 : Math.min(document.body.offsetHeight + 1, 900);
  if (frameElement) frameElement.style.height = `${height}px`;
}).observe(document.body);
