// The left side: what is unhealthy, a failed test's parts, workloads, and nodes with their pods.

const GROUPS = { ready: "ready", unready: "not ready", pending: "pending", failed: "failed", succeeded: "succeeded", terminating: "terminating" };
const UNITS = { cpu: [1000, ""], memory: [2 ** 30, "Gi"] };

// Each word must occur. A node's whole name finds that node alone, and not worker-10 with worker-1.
function matcher(search, nodes) {
  const names = new Set(nodes.map((node) => parts(node.id).name));
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = words.map((word) => (text) => {
    const [, ...after] = text.split(word);
    return after.some((rest) => !names.has(word) || !/^[0-9]/.test(rest));
  });
  return (...texts) => tests.every((test) => test(texts.join(" ").toLowerCase()));
}

const nothing = (what) => note(state.search ? `No ${what} matches “${state.search}”.` : `There is no ${what}.`);
const mark = (health) => element(`span.mark.${health}`, { title: health, role: "img", "aria-label": health });

function legend(pods) {
  const counts = Map.groupBy(pods, (pod) => pod.group);
  return Object.entries(GROUPS).map(([group, words]) =>
    element("li", element(`span.mark.${group}`), `${counts.get(group)?.length ?? 0} ${words}`),
  );
}

function unhealthy(objects) {
  const draw = (each) =>
    element(`li.problem.is-${each.health}`, { "data-key": each.id }, mark(each.health), named(each.id), ` ${each.trouble}`);
  return section("unhealthy", "Unhealthy", objects.length, true, objects.length ? some("unhealthy", objects, 10, draw) : nothing("unhealthy object"));
}

function workloads(objects) {
  const draw = (each) =>
    element("li.row", { "data-key": each.id }, mark(each.health), named(each.id), element("span.faint", each.state));
  // The preset's own objects wait behind "Show more", unless they are all there is.
  const first = Math.min(state.search ? 24 : objects.filter((each) => !each.preset).length || 6, 24);
  const body = objects.length ? some("workloads", objects, first, draw, "ol.columns") : nothing("workload or custom resource");
  return section("workloads", "Workloads and custom resources", objects.length, true, body);
}

function gauge(resource, { allocatable, requested, used }) {
  const [size, unit] = UNITS[resource];
  const format = (amount) => +(amount / size).toFixed(2);
  const bars = Object.entries({ requested, used }).map(([kind, value]) =>
    element(`progress.${kind}`, { max: allocatable || 1, value: value ?? 0, "aria-hidden": true }),
  );
  const usage = used === null ? "" : `${format(used)} used, `;
  const label = element("span.faint", ` ${usage}${format(requested)} requested of ${format(allocatable)}${unit}`);
  return element("div.gauge", resource, label, element("div.bar", bars));
}

function tile(pod) {
  const title = `${parts(pod.id).path}: ${pod.state}`;
  const attributes = { title, "aria-label": title, "data-open": pod.id };
  return element(`button.tile.${pod.id === state.open ? "chosen" : ""}`, attributes, element(`span.mark.${pod.group}`));
}

function card(node, pods) {
  const name = node ? parts(node.id).name : "";
  const badges = node && [
    node.troubles.map((trouble) => element("span.badge.trouble", trouble)),
    node.taints.map((taint) => element("span.badge", taint)),
  ];
  const groups = [...Map.groupBy(pods, (pod) => pod.workload)].map(([workload, members]) =>
    element("div.pods", { "data-key": workload }, link(workload, parts(workload).name), members.map(tile)),
  );
  return element(
    `article.node.${node?.troubles.length ? "troubled" : ""}`,
    { "data-key": name, "data-node": name },
    element("div.heading", element("h3", node ? link(node.id) : "On no node"), badges),
    node && Object.keys(UNITS).map((resource) => gauge(resource, node[resource])),
    groups,
  );
}

function nodes(overview, matches) {
  const known = new Set(overview.nodes.map((node) => parts(node.id).name));
  const pods = overview.pods.filter((pod) => matches(withoutUid(pod.id), withoutUid(pod.workload), pod.node, pod.state, GROUPS[pod.group]));
  const placed = Map.groupBy(pods, (pod) => (known.has(pod.node) ? pod.node : ""));
  const shown = overview.nodes.filter((node) => placed.has(parts(node.id).name) || matches(withoutUid(node.id), ...node.troubles, ...node.taints));
  const cards = [placed.has("") && card(null, placed.get("")), ...shown.map((node) => card(node, placed.get(parts(node.id).name) ?? []))];
  return section("nodes", "Nodes", shown.length, true, cards.some(Boolean) ? element("div.cards", cards) : nothing("node or pod"));
}

function request(each) {
  const what = each.id ? link(each.id, each.request) : element("span", each.request);
  const code = element("b", `${each.code || "dropped"}`);
  return element(`li.entry.${each.alarming ? "alarming" : ""}`, time(each.time), code, what, element("span.faint", each.user), repeats(each), each.message && element("p", each.message));
}

function testParts({ failure, findings, logs, requests }, matches) {
  const finding = (each) => element("li.entry", element("b", each.title), each.objects.map((id) => named(id)), element("pre", each.text));
  const log = (each, index) => {
    const lines = each.text.split("\n").filter((line) => matches(line));
    const dropped = each.dropped > 0 && note(`${counted(each.dropped, "earlier line")} left out.`);
    const body = each.text && lines.length ? element("pre", lines.join("\n")) : nothing("line");
    return section(`log-${index}`, `Log of ${each.name}`, each.text ? lines.length : 0, false, dropped, body);
  };
  const asked = requests.entries.filter((each) => matches(each.user, each.request, each.code, each.message)).reverse();
  const refused = asked.filter((each) => each.alarming).length;
  return [
    failure && section("failure", "Failure", null, true, element("pre", failure)),
    findings.length > 0 && section("findings", "Findings", findings.length, true, element("ol", findings.map(finding))),
    ...logs.map(log),
    requests.entries.length > 0 &&
      section("requests", "Requests, the latest first", refused ? `${asked.length}, ${refused} refused` : asked.length, false,
        asked.length ? some("requests", asked, 100, request) : nothing("request"),
        requests.dropped > 0 && note(`The log has dropped ${counted(requests.dropped, "earlier request")}.`)),
  ];
}

function cluster(view) {
  const { overview } = view;
  const matches = matcher(state.search, overview.nodes);
  const passes = (each) => matches(withoutUid(each.id), each.state, each.trouble, each.health);
  return [
    view.test && element("h2.test", view.test),
    unhealthy(overview.unhealthy.filter(passes)),
    ...(view.requests ? testParts(view, matches) : []),
    workloads(overview.workloads.filter(passes)),
    nodes(overview, matches),
  ];
}
