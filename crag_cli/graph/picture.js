// The page of `crag graph view`. Whatever comes from a note enters the document as a text node.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COLOURS = { work: "#3b82d6", coding: "#2a9d74", life: "#d9608f", kernel: "#8b6bc9", note: "#5f7f96", name: "#c3c9d0" };
const NEW = "#ea7a2c";
const EDGES_A_NODE = 3;

const kindOf = (node) => node.hemisphere || (node.path ? "note" : "name");
const isNew = (id) => data.nodes[id].facts.some((fact) => fact.new);
const short = (text) => (text.length > 26 ? `${text.slice(0, 25)}…` : text);
const neighbours = data.nodes.map(() => []);
for (const [from, to] of data.edges) {
  neighbours[from].push(to);
  neighbours[to].push(from);
}

const network = new vis.Network(byId("graph"), {}, {
  layout: { randomSeed: 2, improvedLayout: false },
  nodes: { shape: "dot", font: { size: 17, face: "system-ui, sans-serif", strokeWidth: 4, strokeColor: "#fcfcfa" } },
  edges: { smooth: false, font: { size: 13, color: "#66717e", strokeColor: "#fcfcfa", align: "middle" } },
  physics: {
    solver: "forceAtlas2Based",
    forceAtlas2Based: { gravitationalConstant: -130, centralGravity: 0.022, springLength: 110, springConstant: 0.05, avoidOverlap: 1 },
    stabilization: { iterations: 400 },
  },
});
network.on("stabilizationIterationsDone", () => {
  network.setOptions({ physics: false });
  network.fit();
  document.body.dataset.drawn = "yes";
});
network.on("click", ({ nodes: [id] }) => {
  if (typeof id === "string") showCluster(Number(id.slice(1)));
  else if (id !== undefined) describe(id);
});
network.on("doubleClick", ({ nodes: [id] }) => typeof id === "number" && showAround(id));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, action) {
  return Object.assign(element("button", label), { onclick: action });
}

function list(ids) {
  return element("ul", ...ids.map((id) => element("li", button(data.nodes[id].name, () => showAround(id)))));
}

function draw(nodes, edges) {
  delete document.body.dataset.drawn;
  byId("news").setAttribute("aria-pressed", "false");
  network.setOptions({ physics: true });
  network.setData({ nodes, edges });
}

// Each node keeps only its few most telling edges, so that a dense neighbourhood stays legible.
function thinned(edges, weight) {
  const kept = new Map();
  return edges.sort((a, b) => weight(b) - weight(a)).filter(([from, to]) => {
    const isWanted = [from, to].some((id) => !kept.has(id)) || [from, to].every((id) => kept.get(id) < EDGES_A_NODE + 1);
    if (isWanted) for (const id of [from, to]) kept.set(id, (kept.get(id) || 0) + 1);
    return isWanted;
  });
}

function drawEntities(ids, centre, markNews) {
  const drawn = new Set(ids.slice(0, data.most));
  const between = data.edges.filter(([from, to]) => drawn.has(from) && drawn.has(to));
  const edges = thinned(between, ([from, to, , isFact]) => 2 * (from === centre || to === centre) + isFact);
  draw(
    [...drawn].map((id) => {
      const colour = COLOURS[kindOf(data.nodes[id])];
      const border = markNews && isNew(id) ? NEW : id === centre ? "#1f2933" : colour;
      const size = Math.min(26, 7 + 2.5 * Math.sqrt(neighbours[id].length));
      const color = { background: colour, border, highlight: { background: colour, border: "#1f2933" } };
      return { id, label: short(data.nodes[id].name), size, color, borderWidth: border === colour ? 1 : 4 };
    }),
    edges.map(([from, to, predicate, isFact, added]) => ({
      from,
      to,
      label: isFact && (centre === undefined || from === centre || to === centre) ? predicate : undefined,
      arrows: isFact ? { to: { enabled: true, scaleFactor: 0.5 } } : undefined,
      color: markNews && added ? NEW : isFact ? "#7b8794" : "#d5dae0",
    })),
  );
}

function describe(id) {
  const node = data.nodes[id];
  const facts = node.facts.map((fact) =>
    element("li", fact.text, fact.new && element("mark", "new"), fact.prose && element("q", fact.evidence), element("small", fact.place)));
  byId("panel").replaceChildren(
    element("h2", node.name),
    element("small", node.path || "A name without a note"),
    element("p", node.summary),
    element("p", button("Show what is around it", () => showAround(id))),
    element("h3", facts.length ? "Facts" : "No facts"),
    element("ul", ...facts),
    element("h3", `Connected to ${neighbours[id].length}`),
    list(neighbours[id].slice(0, 100)),
  );
}

function showAround(id) {
  const near = neighbours[id].length > data.most / 4 ? [] : neighbours[id].flatMap((other) => neighbours[other]);
  drawEntities([...new Set([id, ...neighbours[id], ...near])].slice(0, Math.max(data.most / 2, neighbours[id].length + 1)), id);
  describe(id);
}

function clusterName(number) {
  const members = data.clusters[number];
  const titles = members.filter((id) => data.nodes[id].path).map((id) => short(data.nodes[id].name));
  const named = [...new Set(titles)].filter((title) => /\p{L}{2}/u.test(title)).slice(0, 2);
  return number === data.clusters.length - 1 ? ["Everything else"] : named.length ? named : [data.nodes[members[0]].name];
}

function showCluster(number) {
  const members = data.clusters[number];
  drawEntities(members.slice(0, data.most * 0.75));
  byId("panel").replaceChildren(element("h2", clusterName(number).join(", ")), element("small", `${members.length} entities`), list(members.slice(0, 300)));
}

function showClusters() {
  const home = new Map(data.clusters.flatMap((members, number) => members.map((id) => [id, number])));
  const counts = new Map();
  for (const [from, to] of data.edges) {
    const pair = [home.get(from), home.get(to)].sort((a, b) => a - b);
    if (pair[0] !== pair[1]) counts.set(String(pair), [...pair, (counts.get(String(pair))?.[2] || 0) + 1]);
  }
  const filled = [...data.clusters.keys()].filter((number) => data.clusters[number].length);
  draw(
    filled.map((number) => {
      const members = data.clusters[number];
      const color = COLOURS[kindOf(data.nodes[members.find((id) => data.nodes[id].path) ?? members[0]])];
      return { id: `c${number}`, label: clusterName(number).join("\n"), size: Math.min(48, 7 + 2 * Math.sqrt(members.length)), color };
    }),
    thinned([...counts.values()], (edge) => edge[2]).map(([a, b, count]) => ({ from: `c${a}`, to: `c${b}`, width: Math.log2(1 + count) / 2, color: "#d5dae0" })),
  );
  const rows = filled.map((n) => element("li", button(clusterName(n).join(", "), () => showCluster(n)), ` ${data.clusters[n].length}`));
  byId("panel").replaceChildren(element("h2", `${data.nodes.length} entities`), element("small", "Click a cluster to open it."), element("ul", ...rows));
}

function showHome() {
  if (data.centre !== null) return showAround(data.centre);
  if (data.clusters.length) return showClusters();
  const all = [...data.nodes.keys()];
  drawEntities(all);
  byId("panel").replaceChildren(element("h2", `${all.length} entities`), element("small", "Click one for its facts and their evidence."), list(all));
}

byId("news").onclick = () => {
  const added = [...data.nodes.keys()].filter(isNew);
  drawEntities([...new Set([...added, ...added.flatMap((id) => neighbours[id].slice(0, EDGES_A_NODE))])], undefined, true);
  byId("news").setAttribute("aria-pressed", "true");
  byId("panel").replaceChildren(element("h2", "From the last sleep"), element("small", `${added.length} entities have new facts.`), list(added.slice(0, 300)));
};
byId("home").onclick = showHome;
byId("search").oninput = ({ target }) => {
  const sought = target.value.trim().toLowerCase();
  const found = [...data.nodes.keys()].filter((id) => `${data.nodes[id].name} ${data.nodes[id].path || ""}`.toLowerCase().includes(sought));
  found.sort((a, b) => data.nodes[b].name.toLowerCase().startsWith(sought) - data.nodes[a].name.toLowerCase().startsWith(sought));
  byId("panel").replaceChildren(element("h2", `${found.length} found`), list(found.slice(0, 100)));
};
byId("search").onkeydown = ({ key }) => key === "Enter" && byId("panel").querySelector("li button")?.click();

document.title = `${data.title} - crag`;
byId("title").textContent = data.title;
for (const kind of Object.keys(COLOURS).filter((kind) => data.nodes.some((node) => kindOf(node) === kind))) {
  const dot = element("i");
  dot.style.background = COLOURS[kind];
  byId("legend").append(element("span", dot, kind));
}
showHome();
