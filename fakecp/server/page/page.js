"use strict";
// Whatever comes from the cluster enters the page through `element`, as text.

const POLL_MILLISECONDS = 400;
const GROUPS = ["ready", "pending", "failed", "succeeded", "terminating"];
const ALARMING = new Set(["evicted", "preempted", "refused", "rejected", "unschedulable", "crashed", "failed"]);
const UNPLACED = { name: "", troubles: [], taints: [] };
const AMOUNTS = {
  cpu: (milli) => `${+(milli / 1000).toFixed(2)}`,
  memory: (bytes) => `${+(bytes / 2 ** 30).toFixed(2)}Gi`,
};

const saved = JSON.parse(document.getElementById("saved").textContent);
const $ = (id) => document.getElementById(id);
const cards = new Map();
let tiles = new Map();
let overview = null;
let chosen = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

function link(text, action) {
  return Object.assign(element("button", "link", text), { onclick: action });
}

// Children that are in place are left alone, so that focus, hover and scrolling survive an update.
function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

function gauge(resource, { allocatable, requested, used }) {
  const format = AMOUNTS[resource];
  const bar = element("div", "bar");
  for (const [kind, amount] of Object.entries({ requested, used })) {
    bar.appendChild(element("span", kind)).style.width = `${Math.min(100, (100 * amount) / allocatable || 0)}%`;
  }
  const usage = used === null ? "" : `${format(used)} used, `;
  const label = element("span", "faint", ` ${usage}${format(requested)} requested of ${format(allocatable)}`);
  return element("div", "gauge", resource, label, bar);
}

function card(node, podTiles) {
  if (!cards.has(node.name)) cards.set(node.name, element("article", "node", element("div"), element("div", "pods")));
  const made = cards.get(node.name);
  const shown = JSON.stringify(node);
  if (made.shown !== shown) {
    made.shown = shown;
    made.dataset.node = node.name;
    made.classList.toggle("troubled", node.troubles.length > 0);
    const badges = [
      ...node.troubles.map((trouble) => element("span", "badge trouble", trouble)),
      ...node.taints.map((taint) => element("span", "badge", taint)),
    ];
    const gauges = Object.keys(AMOUNTS).filter((name) => node[name]).map((name) => gauge(name, node[name]));
    made.firstChild.replaceChildren(element("div", "heading", element("h2", "", node.name || "On no node"), ...badges), ...gauges);
  }
  arrange(made.lastChild, podTiles);
  return made;
}

function tile(pod) {
  const made = tiles.get(pod.uid) ?? Object.assign(element("button"), { onclick: () => choose(pod) });
  const className = `tile ${pod.group}${pod.uid === chosen?.uid ? " chosen" : ""}`;
  const title = `${pod.namespace}/${pod.name}: ${pod.state}`;
  if (made.className !== className || made.title !== title) Object.assign(made, { className, title });
  return made;
}

function entry(decision, subject) {
  const time = Object.assign(element("time", "", decision.time.slice(11, 19)), { title: decision.time });
  return element(
    "li",
    ALARMING.has(decision.action) ? "entry alarming" : "entry",
    time,
    element("b", "", decision.action),
    subject,
    element("span", "faint", decision.component),
    element("p", "", decision.summary),
    ...(decision.lines ?? []).map((line) => element("p", "detail", line)),
  );
}

function draw() {
  const wanted = $("filter").value.trim().toLowerCase();
  const passes = (each) => `${each.namespace ?? ""}/${each.name} ${each.node ?? ""}`.toLowerCase().includes(wanted);
  const placed = new Map([UNPLACED, ...overview.nodes].map((node) => [node.name, []]));
  tiles = new Map(overview.pods.map((pod) => [pod.uid, tile(pod)]));
  for (const pod of overview.pods.filter(passes)) (placed.get(pod.node) ?? placed.get("")).push(tiles.get(pod.uid));
  const nodes = [UNPLACED, ...overview.nodes].filter((node) => placed.get(node.name).length || (node.name && passes(node)));
  arrange($("nodes"), nodes.map((node) => card(node, placed.get(node.name))));
  for (const name of cards.keys()) if (!placed.has(name)) cards.delete(name);

  $("summary").textContent = `${overview.preset}: ${overview.nodes.length} nodes, ${overview.pods.length} pods`;
  const count = (group) => overview.pods.filter((pod) => pod.group === group).length;
  $("legend").replaceChildren(...GROUPS.map((group) => element("li", "", element("span", `tile ${group}`), `${count(group)} ${group}`)));
  const subject = (each) => (each.kind === "Pod" ? link(`${each.namespace}/${each.name}`, () => choose(each)) : element("span", "", each.name));
  $("timeline").replaceChildren(...overview.timeline.filter(passes).map((each) => entry(each, subject(each))));
}

function listing(title, lines) {
  return lines.length ? [element("h3", "", title), ...lines.map((line) => element("p", "detail", line))] : [];
}

async function drawStory() {
  const asked = chosen;
  const story = asked && (saved ? saved.stories[asked.uid] : await ask("story", asked).catch(() => null));
  if (asked !== chosen) return;
  $("story").hidden = !story;
  if (!story) return;
  const pairs = (map) => Object.entries(map).map(([name, value]) => `${name}: ${value}`);
  $("story").replaceChildren(
    element(
      "div",
      "heading",
      element("h2", "", `${story.namespace}/${story.name}`),
      element("span", "badge", story.node ? `${story.state} on ${story.node}` : story.state),
      link("Close", () => choose(null)),
    ),
    element("ol", "", ...story.decisions.map((decision) => entry(decision, null))),
    ...listing("Events", story.events.map((event) => `${event.type} ${event.reason}: ${event.message}`)),
    ...listing("Labels", pairs(story.labels)),
    ...listing("Annotations", pairs(story.annotations)),
  );
}

async function choose(pod) {
  chosen = pod && { namespace: pod.namespace, name: pod.name, uid: pod.uid };
  draw();
  await drawStory();
  $("story").scrollIntoView();
}

async function ask(route, query) {
  const headers = { "X-Fakecp-Viewer": location.hash.slice(1) };
  const answer = await fetch(`${location.pathname}/${route}?${new URLSearchParams(query)}`, { headers, cache: "no-store" });
  if (answer.status === 401) throw new Error("This page needs the whole link that `fakecp up` printed.");
  if (!answer.ok) throw new Error((await answer.json()).message);
  return answer.json();
}

async function follow() {
  const began = performance.now();
  try {
    const latest = await ask("overview", { seen: overview?.version ?? "" });
    $("clock").textContent = latest.now;
    $("notice").hidden = true;
    if (latest.nodes) {
      overview = latest;
      draw();
      await drawStory();
    }
  } catch (error) {
    $("notice").hidden = false;
    $("notice").textContent = error instanceof TypeError ? "The cluster does not answer." : error.message;
  }
  // A large cluster is asked less often, so that watching it never takes much of the server's time.
  setTimeout(follow, Math.max(POLL_MILLISECONDS, 4 * (performance.now() - began)));
}

$("filter").oninput = () => overview && draw();
if (saved) {
  overview = saved.overview;
  $("clock").textContent = `saved at ${overview.now}`;
  draw();
} else {
  follow();
}
