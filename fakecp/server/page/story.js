// The right side: one object's story, and the timeline.

function related(links) {
  return links.map((each) => element("span.related", element("span.faint", `${each.relation} `), link(each.id, parts(each.id).name)));
}

function entry(each) {
  return element(
    `li.entry.${each.alarming ? "alarming" : ""}`,
    { "data-key": `${each.id} ${each.component} ${each.action}` },
    time(each.time),
    element("b", each.action),
    each.id && named(each.id),
    element("span.faint", each.component),
    repeats(each),
    element("p", each.summary, " ", related(each.links)),
    each.lines && lines(`${each.time} ${each.action}`, each.lines, 12),
  );
}

function lines(list, all, first) {
  return some(`${state.open} ${list}`, all, first, (line) => element("p.detail", line), "div");
}

function tree(id, children) {
  const draw = (each) =>
    element(
      "li",
      { "data-key": each.id },
      element("div.row", mark(each.health), named(each.id, parts(each.id).name), element("span.faint", each.state)),
      each.tree.length > 0 && tree(each.id, each.tree),
    );
  return some(`${id} tree`, children, 8, draw, "ul.tree");
}

function condition(each) {
  const said = [each.reason, each.message].filter(Boolean).join(": ");
  return element(`li.entry.${each.alarming ? "alarming" : ""}`, element("b", `${each.type}: ${each.status}`), said);
}

function event(each) {
  return element(`li.entry.${each.alarming ? "alarming" : ""}`, time(each.time), element("b", each.reason), repeats(each), element("p", each.message));
}

function write(each) {
  const how = [`${each.verb} ${each.subresource}`.trim(), each.agent].filter(Boolean).join(", ");
  const heading = [time(each.time), element("b", each.action), each.user && element("span", each.user), element("span.faint", how)];
  return element("li.entry", { "data-key": each.revision }, heading, lines(each.revision, each.lines, 6));
}

function part(title, body) {
  return element("div.part", { "data-key": title }, element("h3", title), body);
}

function listed(title, items, draw, ending) {
  return items.length > 0 && part(title, [some(`${state.open} ${title}`, items, 20, draw), ending]);
}

function story(told) {
  const id = told?.id ?? state.open;
  const close = element("button.link", { "data-open": "", title: "Escape" }, "Close");
  const title = element("h2", element("span.kind", parts(id).kind), parts(id).path);
  const heading = element("div.heading", title, told?.state && element("span.badge", told.state), close);
  if (!told) {
    const namesake = parts(id).uid !== LATEST && link(`${withoutUid(id)}/${LATEST}`, "Follow the name instead.");
    return [heading, element("p.note", "Nothing is known of this object. The cluster may have been reset since. ", namesake)];
  }
  const pairs = (title, map) => listed(title, Object.entries(map), (pair) => element("li.detail", pair.join(": ")));
  return [
    heading,
    element(`p.cause.is-${told.health}`, told.cause, " ", told.culprit && related([{ relation: "see", id: told.culprit }])),
    element("p.relations", related(told.links)),
    listed("Also", told.otherCauses, (text) => element("li.entry", text)),
    told.tree.length > 0 && part(told.kind === "Node" ? "Pods" : "Owns", tree(id, told.tree)),
    listed("Decisions", told.decisions.toReversed(), entry),
    listed("Conditions", told.conditions, condition),
    listed("Events", told.events.toReversed(), event),
    listed("Refused writes", told.refusedWrites.toReversed(), request),
    listed("Writes", told.writes.toReversed(), write, told.earlierWrites && note("Earlier writes are no longer kept.")),
    pairs("Labels", told.labels),
    pairs("Annotations", told.annotations),
  ];
}

function timeline({ entries, total, dropped }) {
  return [
    element("h2", "Timeline"),
    total ? element("ol", entries.map(entry)) : nothing("entry"),
    more("timeline", entries.length, total),
    dropped > 0 && note(`The journal has dropped its ${counted(dropped, "oldest decision")}.`),
  ];
}
