// What the reader has chosen lives in the address, after the credential, so that a reload and Back both work.

const saved = JSON.parse($("saved").textContent);
const state = { credential: "", open: "", search: "", now: "", limits: new Map(), drawnStory: "", opener: null };
const source = saved ? savedSource(saved) : liveSource();

function draw(view) {
  const { preset, nodes, pods } = view.overview;
  const focused = document.activeElement;
  $("summary").textContent = `${preset}: ${counted(nodes.length, "node")}, ${counted(pods.length, "pod")}`;
  update($("legend"), legend(pods));
  update($("cluster"), cluster(view));
  update($("timeline"), timeline(view.timeline));
  update($("story"), state.open ? story(view.story) : []);
  $("story").hidden = !state.open;
  // An element loses the focus when it is moved among its siblings.
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  if (state.drawnStory !== state.open) {
    state.drawnStory = state.open;
    if (state.open && state.opener) $("story").focus({ preventScroll: true });
    if (state.open && state.opener) $("story").scrollIntoView();
    if (!state.open) state.opener?.focus();
  }
}

function address(changes) {
  const { open, search } = { ...state, ...changes };
  return `#${state.credential}&${new URLSearchParams({ open, search })}`;
}

function readAddress() {
  const [credential] = location.hash.slice(1).split("&");
  const chosen = new URLSearchParams(location.hash.slice(1));
  // A report opens on what was unhealthy.
  const open = chosen.get("open") ?? saved?.overview.unhealthy[0]?.id ?? "";
  Object.assign(state, { credential, open, search: chosen.get("search") ?? "" });
  if ($("filter").value.trim() !== state.search) $("filter").value = state.search;
  source.refresh();
}

document.onclick = ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.more) {
    state.limits.set(button.dataset.more, +button.dataset.limit);
    source.refresh();
  } else if (button) {
    if (!state.opener || !$("story").contains(button)) state.opener = button;
    location.hash = address({ open: button.dataset.open });
  }
};
document.onkeydown = ({ key, target }) => {
  // In the search field, Escape clears that first.
  if (key === "Escape" && state.open && !target.value) location.hash = address({ open: "" });
};
$("filter").oninput = () => {
  history.replaceState(null, "", address({ search: $("filter").value.trim() }));
  readAddress();
};
window.onhashchange = readAddress;
readAddress();
