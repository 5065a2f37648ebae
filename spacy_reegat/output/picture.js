"use strict";
// Draws placed nodes and edges with Bokeh. After each zoom it writes the names that have room.
const FEW_EDGES = 150, MOST_NAMES = 250, REACH = 7;

class Picture {
  nodes = [];
  edges = [];

  constructor(element, onPick) {
    const { Range1d, WheelZoomTool, PanTool, Plotting } = Bokeh, zoom = new WheelZoomTool();
    this.element = element;
    this.plot = Plotting.figure({
      x_range: new Range1d({ start: 0, end: 1 }), y_range: new Range1d({ start: 0, end: 1 }),
      x_axis_type: null, y_axis_type: null, toolbar_location: null, outline_line_color: null,
      min_border: 0, sizing_mode: "stretch_both", tools: [new PanTool(), zoom], context_menu: null,
    });
    this.plot.toolbar.active_scroll = zoom;
    const halo = { background_fill_color: "white", background_fill_alpha: 0.8, text_font: "sans-serif" };
    const text = { ...halo, text_align: "center", text_baseline: "middle" };
    this.layers = {
      lines: this.layer("segment", "x0 y0 x1 y1 line_color line_width"),
      tips: this.layer("scatter", "x y angle", { marker: "triangle", size: 7, color: "#7c889b" }),
      labels: this.layer("text", "x y text angle", { ...text, text_font_size: "11px", text_color: "#5b6575" }),
      dots: this.layer("scatter", "x y size fill_color line_color", { line_width: 1.5 }),
      names: this.layer("text", "x y text", { ...text, text_font_size: "12px", text_color: "#1c2430" }),
    };
    for (const range of [this.plot.x_range, this.plot.y_range]) {
      range.change.connect(() => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.paint(), 60);
      });
    }
    this.plot.on_event("tap", (event) => onPick(this.at(event.sx, event.sy)));
    element.onpointermove = ({ clientX, clientY, buttons }) => {
      const { left, top } = element.getBoundingClientRect();
      const found = buttons ? null : this.at(clientX - left, clientY - top);
      element.title = found?.name ?? found?.label ?? "";
    };
    this.ready = Plotting.show(this.plot, element);
    new ResizeObserver(() => this.fit()).observe(element);
  }

  // Adds a glyph, and returns the function that gives it rows of these columns.
  layer(glyph, names, fixed = {}) {
    const columns = names.split(" "), each = (value) => Object.fromEntries(columns.map(value));
    const source = new Bokeh.ColumnDataSource({ data: each((name) => [name, []]) });
    this.plot[glyph]({ ...each((name) => [name, { field: name }]), ...fixed, source });
    return (rows) => (source.data = each((name, i) => [name, rows.map((row) => row[i])]));
  }

  // `nodes` come most important first, which is the order in which names get room.
  show(nodes, edges) {
    Object.assign(this, { nodes, edges });
    arrange(nodes, edges, this.element.clientWidth / this.element.clientHeight || 1);
    this.fit();
  }

  fit() {
    const { clientWidth, clientHeight } = this.element;
    if (!clientWidth || !clientHeight) return;
    const { left, top, width, height } = bounds(this.nodes.length ? this.nodes : [{ x: 0, y: 0 }]);
    const unit = Math.max(width / (clientWidth * 0.8), height / (clientHeight * 0.88), 0.3);
    const round = (middle, pixels) => ({ start: middle - (unit * pixels) / 2, end: middle + (unit * pixels) / 2 });
    this.plot.x_range.setv(round(left + width / 2, clientWidth));
    this.plot.y_range.setv(round(top - height / 2, clientHeight));
    this.paint();
  }

  // Works in pixels from the top left: each node gets sx, sy and radius, and each edge its ends.
  paint() {
    const { x_range: xs, y_range: ys } = this.plot, { clientWidth, clientHeight } = this.element;
    const [ux, uy] = [(xs.end - xs.start) / clientWidth, (ys.end - ys.start) / clientHeight];
    const point = (sx, sy) => [xs.start + sx * ux, ys.end - sy * uy];
    const inSight = ({ sx, sy }) => sx >= 0 && sy >= 0 && sx <= clientWidth && sy <= clientHeight;
    const scale = Math.min(1, Math.max(0.3, 1.3 / Math.sqrt(ux * 2)));
    for (const node of this.nodes) {
      [node.sx, node.sy] = [(node.x - xs.start) / ux, (ys.end - node.y) / uy];
      node.radius = Math.min(14, 4 + 1.4 * Math.sqrt(node.edges.length)) * scale;
    }
    const near = this.edges.filter((edge) => inSight(edge.head) || inSight(edge.tail));
    const few = near.length <= FEW_EDGES ? near : [], room = new Room();
    this.spread(few.length ? 13 : 0);
    const sighted = this.nodes.filter(inSight), names = [], labels = [];
    if (few.length) for (const { sx, sy, radius } of sighted) room.take(sx, sy, 2 * radius - 1, 2 * radius - 3);
    for (const node of sighted) {
      if (names.length >= MOST_NAMES) break;
      const name = node.name.length > 40 ? `${node.name.slice(0, 39)}…` : node.name;
      const size = widthOf(name, "12px") + (few.length ? 0 : 14);
      const [across, down] = [node.radius + size / 2, node.radius + 8];
      const place = [[0, down], [0, -down], ...(few.length ? [[across, 0], [-across, 0]] : [])]
        .map(([dx, dy]) => [Math.max(size / 2, Math.min(node.sx + dx, clientWidth - size / 2)), node.sy + dy])
        .find(([x, y]) => room.take(x, y, size, few.length ? 14 : 22));
      if (place) names.push([...point(...place), name]);
    }
    const tips = few.map(({ ends: [x0, y0, x1, y1], tail, label }) => {
      const angle = Math.atan2(y0 - y1, x1 - x0), length = Math.hypot(x1 - x0, y1 - y0) || 1;
      const at = (share) => [x0 + (x1 - x0) * share, y0 + (y1 - y0) * share];
      if (widthOf(label, "11px") < length - 2 * tail.radius) {
        labels.push([...point(...at(0.5)), label, Math.atan(Math.tan(angle))]);
      }
      return [...point(...at(1 - (tail.radius + 5) / length)), angle - Math.PI / 2];
    });
    const line = (edge) => (edge === this.chosen ? ["#c0212e", 2.5] : ["#b4bdca", few.length ? 1.2 : 0.7]);
    this.layers.lines(this.edges.map((e) => [...point(e.ends[0], e.ends[1]), ...point(e.ends[2], e.ends[3]), ...line(e)]));
    this.layers.dots(this.nodes.map((n) => [n.x, n.y, 2 * n.radius, n.color, n === this.chosen ? "#1c2430" : null]));
    this.layers.tips(tips);
    this.layers.labels(labels);
    this.layers.names(names);
    this.named = names.map((row) => row[2]);
  }

  // Edges between the same two nodes run side by side, `gap` pixels apart.
  spread(gap) {
    const pairs = Map.groupBy(this.edges, ({ head, tail }) => [head.number, tail.number].sort().join());
    for (const edges of pairs.values()) {
      const { head: a, tail: b } = edges[0], length = Math.hypot(b.sx - a.sx, b.sy - a.sy) || 1;
      edges.forEach((edge, i) => {
        const shift = ((i - (edges.length - 1) / 2) * gap) / length;
        const [dx, dy] = [(a.sy - b.sy) * shift, (b.sx - a.sx) * shift], { head, tail } = edge;
        edge.ends = [head.sx + dx, head.sy + dy, tail.sx + dx, tail.sy + dy];
      });
    }
  }

  // The nearest node within reach of a pixel, or else the nearest edge.
  at(x, y) {
    const nearest = (items, distance, reach) =>
      items.reduce((best, item) => (distance(item) < reach ? ((reach = distance(item)), item) : best), null);
    const toEdge = ({ ends: [x0, y0, x1, y1] }) => {
      const [dx, dy] = [x1 - x0, y1 - y0], along = ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy);
      const share = Math.max(0, Math.min(1, along));
      return Math.hypot(x0 + share * dx - x, y0 + share * dy - y);
    };
    const toNode = (node) => Math.hypot(node.sx - x, node.sy - y) - node.radius;
    return nearest(this.nodes, toNode, REACH / 2) ?? nearest(this.edges, toEdge, REACH);
  }
}

class Room {
  boxes = [];

  // Claims the box round a point, if it is free.
  take(x, y, width, height) {
    const clear = (b) => 2 * Math.abs(b.x - x) >= b.width + width || 2 * Math.abs(b.y - y) >= b.height + height;
    return this.boxes.every(clear) && this.boxes.push({ x, y, width, height }) > 0;
  }
}
