"use strict";
// The network's controls: what is shown, and the details of what was picked.
const MOST_NODES = 10000, MOST_ROWS = 200;

const [search, labelChoice, typeChoice, details] = ["search", "label", "types", "details"].map((id) =>
  document.getElementById(id),
);
const graph = JSON.parse(document.getElementById("graph").textContent);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const nodes = graph.nodes.map(([name, type, count, aliases], number) => ({
  name, type, count, aliases, number, edges: [], color: `hsl(${hueOf(type)}, 62%, 56%)`,
  spellings: [name, ...aliases].map(folded),
}));
const edges = graph.edges.map(([head, label, tail, score, quotes]) => {
  const edge = { head: nodes[head], label, tail: nodes[tail], score, quotes };
  for (const node of new Set([edge.head, edge.tail])) node.edges.push(edge);
  return edge;
});
const ranked = nodes.toSorted((a, b) => b.edges.length - a.edges.length || b.count - a.count);
const hiddenTypes = new Set();
let centre = null;

// Children are strings or elements, so text is never read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const note = (text) => make("small", {}, ` ${text}`);
const link = (item) => make("button", { onclick: () => pick(item) }, item.name ?? item.label);
const entry = (node) => [link(node), note(`${node.type}, ${counted(node.edges.length, "fact")}`)];
const fact = (edge) => [link(edge.head), " — ", link(edge), " → ", link(edge.tail), note(edge.score.toFixed(2))];

function list(heading, items, row) {
  const rest = items.length > MOST_ROWS ? [note(`and ${items.length - MOST_ROWS} more`)] : [];
  const rows = items.slice(0, MOST_ROWS).map((item) => make("p", {}, ...row(item)));
  details.replaceChildren(make("h3", {}, ...heading), ...rows, ...rest);
  details.scrollTop = 0;
}

function passes({ head, label, tail, score }) {
  const hasTypes = [head, tail].every((node) => node === centre || !hiddenTypes.has(node.type));
  return hasTypes && score >= filter.valueAsNumber && [label, ""].includes(labelChoice.value);
}

function refresh() {
  const passing = (centre?.edges ?? edges).filter(passes);
  const ends = new Set([centre, ...passing.flatMap((edge) => [edge.head, edge.tail])]);
  const isLoner = (node) => !centre && !node.edges.length && !labelChoice.value && !hiddenTypes.has(node.type);
  const wanted = ranked.filter((node) => ends.has(node) || isLoner(node));
  const drawn = new Set([...(centre ? [centre] : []), ...wanted.slice(0, MOST_NODES)]);
  picture.chosen = centre;
  picture.show([...drawn], passing.filter(({ head, tail }) => drawn.has(head) && drawn.has(tail)));
  const cut = wanted.length > drawn.size ? `, of which the ${counted(MOST_NODES, "node")} with most facts are drawn` : "";
  document.getElementById("status").textContent =
    `${centre ? `Around ${centre.name}: ` : ""}${counted(wanted.length, "node")} and ${counted(passing.length, "fact")}${cut}`;
  if (centre) {
    const known = centre.aliases.length ? `, also as ${centre.aliases.join("; ")}` : "";
    const heading = [centre.name, note(`${centre.type}, ${counted(centre.count, "mention")}${known}`)];
    list(heading, passing.toSorted((a, b) => a.label.localeCompare(b.label) || b.score - a.score), fact);
  } else {
    const help = "Scroll to zoom and drag to move. Click a node for its neighbours, an edge for its evidence.";
    list([note(help)], wanted, entry);
  }
}

function pick(item) {
  if (item?.edges) {
    centre = item;
    refresh();
  } else if (item) {
    picture.chosen = item;
    picture.paint();
    list(fact(item), item.quotes.map((number) => graph.quotes[number]), ([sentence, id, record, offset]) => [
      make("q", { dir: "auto" }, sentence), " ",
      make("button", { onclick: () => scrollToText(record, offset) }, id || `document ${record + 1}`),
    ]);
  }
}

function matches() {
  const query = folded(search.value.trim());
  const found = ranked.filter((node) => node.spellings.some((spelling) => spelling.includes(query)));
  return found.sort((a, b) => b.spellings.includes(query) - a.spellings.includes(query));
}

search.oninput = () => {
  const found = matches();
  list([counted(found.length, "name")], found, entry);
};
search.onkeydown = (event) => event.key === "Enter" && pick(matches()[0]);
for (const [label, found] of [...Map.groupBy(edges, (edge) => edge.label)].sort((a, b) => b[1].length - a[1].length)) {
  labelChoice.append(new Option(`${label} (${found.length})`, label));
}
for (const type of new Set(ranked.map((node) => node.type))) {
  const onchange = ({ target }) => {
    hiddenTypes[target.checked ? "delete" : "add"](type);
    refresh();
  };
  const box = make("input", { type: "checkbox", checked: true, onchange });
  typeChoice.append(make("label", { style: `--hue:${hueOf(type)}` }, box, type));
}
labelChoice.onchange = filter.onchange = refresh;
document.getElementById("whole").onclick = () => {
  [centre, search.value] = [null, ""];
  refresh();
};
const picture = new Picture(document.getElementById("picture"), pick);
picture.ready.then(refresh);
