"use strict";
// Making and updating elements. Whatever comes from the cluster enters the page through `element`, as text.

const $ = (id) => document.getElementById(id);
const LATEST = "*";

// As in element("li.entry", { title }, "text", child). Lists are flattened, and what is empty or false is left out.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  for (const child of children.flat(Infinity).filter(Boolean)) {
    if (typeof child === "string" || child instanceof Node) made.append(child);
    else for (const [name, value] of Object.entries(child)) if (value !== false) made.setAttribute(name, value);
  }
  return made;
}

const keyOf = (node) => node.dataset?.key ?? node.dataset?.open ?? `${node.nodeName}.${node.className}`;

// Makes the children like the wanted ones and leaves in place all that it can, so that focus and selection survive.
function update(parent, wanted) {
  const present = new Map();
  for (const child of [...parent.childNodes].reverse()) {
    if (!present.has(keyOf(child))) present.set(keyOf(child), []);
    present.get(keyOf(child)).push(child);
  }
  const children = wanted.flat().filter(Boolean).map((each) => adapted(present.get(keyOf(each))?.pop(), each));
  for (const unused of [...present.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function adapted(old, wanted) {
  if (old?.nodeName !== wanted.nodeName) return wanted;
  if (old.isEqualNode(wanted)) return old;
  if (old.nodeType === Node.TEXT_NODE) return Object.assign(old, { data: wanted.data });
  // Whether a section is open is the reader's choice.
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === wanted.getAttribute(name)) continue;
    if (wanted.hasAttribute(name)) old.setAttribute(name, wanted.getAttribute(name));
    else old.removeAttribute(name);
  }
  update(old, [...wanted.childNodes]);
  return old;
}

// An object's id is KIND/NAMESPACE/NAME/UID.
function parts(id) {
  const [kind, namespace, ...rest] = id.split("/");
  const uid = rest.pop();
  const name = rest.join("/");
  return { kind, namespace, name, uid, path: namespace ? `${namespace}/${name}` : name };
}

const withoutUid = (id) => id.slice(0, id.lastIndexOf("/"));
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const repeats = ({ count }) => count > 1 && element("span.badge", `×${count}`);
const note = (text) => element("p.note", text);

// A report leaves out the stories of the preset's untouched objects, and a link to nothing would only mislead.
function link(id, text = parts(id).path) {
  return source.knows(id) ? element("button.link", { "data-open": id }, text) : element("span", text);
}

function named(id, text) {
  return [element("span.kind", parts(id).kind), link(id, text)];
}

function time(stamp) {
  const day = stamp.slice(0, 10);
  return element("time", { title: stamp }, day && day !== state.now.slice(0, 10) && `${day} `, stamp.slice(11, 19));
}

function section(id, title, count, isOpen, ...body) {
  const heading = element("summary", element("h2", title), count !== null && element("span.badge", `${count}`));
  return element("details.section", { id, "data-key": id, open: isOpen && "" }, heading, body);
}

// The first of a long list, and a button for more of it.
function some(list, items, first, draw, wrapper = "ol") {
  const shown = state.limits.get(list) ?? first;
  return [element(wrapper, items.slice(0, shown).map(draw)), more(list, shown, items.length)];
}

function more(list, shown, total) {
  const button = element("button.link", { "data-more": list, "data-limit": shown * 5 }, "Show more");
  return shown < total && element("p.note", `${shown} of ${total.toLocaleString("en")}. `, button);
}
