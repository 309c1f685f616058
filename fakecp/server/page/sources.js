// Where a view comes from. Each source has `knows(id)`, and `refresh()`, which ends in a call of `draw(view)`.

const TIMELINE_LENGTH = 100;
const POLL_MILLISECONDS = 400;
const SLOWEST_POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 3000;

const timelineLength = () => state.limits.get("timeline") ?? TIMELINE_LENGTH;

function savedSource(saved) {
  const stories = new Map(saved.stories.flatMap((each) => [[each.id, each], [`${withoutUid(each.id)}/${LATEST}`, each]]));
  state.now = saved.overview.now;
  $("clock").textContent = `saved at ${state.now}`;
  return {
    knows: (id) => stories.has(id),
    refresh() {
      const matches = matcher(state.search, saved.overview.nodes);
      const found = saved.timeline.entries.filter((each) =>
        matches(...[each, ...each.links].map(({ id }) => withoutUid(id)), each.action, each.component, each.summary),
      );
      const timeline = { ...saved.timeline, entries: found.slice(0, timelineLength()), total: found.length };
      draw({ ...saved, timeline, story: stories.get(state.open) });
    },
  };
}

function liveSource() {
  let [seen, timer, isAsking] = ["", 0, false];
  const question = () => new URLSearchParams({ search: state.search, open: state.open, limit: timelineLength() }).toString();

  function notify(text) {
    Object.assign($("notice"), { textContent: text, hidden: !text });
  }

  async function ask(asked) {
    const headers = { "X-Fakecp-Viewer": state.credential };
    const answer = await fetch(`${location.pathname}/view?${asked}&seen=${seen}`, { headers, cache: "no-store" });
    if (answer.status === 401 && /^[0-9a-f]{32}$/.test(state.credential))
      throw new Error("This link is from another run of the server. Open the one that `fakecp up` printed last.");
    if (answer.status === 401) throw new Error("This page needs the whole link that `fakecp up` printed.");
    if (!answer.ok) throw new Error((await answer.json()).message);
    return answer.json();
  }

  async function follow() {
    const [began, asked] = [performance.now(), question()];
    const impatience = setTimeout(notify, PATIENCE_MILLISECONDS, "The cluster does not answer. This view may be out of date.");
    isAsking = true;
    try {
      const latest = await ask(asked);
      $("clock").textContent = state.now = latest.now;
      notify("");
      if (latest.overview && asked === question()) {
        seen = latest.version;
        draw(latest);
      }
    } catch (error) {
      notify(error instanceof TypeError ? "The cluster does not answer. This view may be out of date." : error.message);
    }
    clearTimeout(impatience);
    isAsking = false;
    // A large cluster is asked less often, so that watching it takes little of the server's time.
    const rest = Math.min(Math.max(POLL_MILLISECONDS, 4 * (performance.now() - began)), SLOWEST_POLL_MILLISECONDS);
    timer = setTimeout(follow, asked === question() ? rest : 0);
  }

  return {
    knows: () => true,
    refresh() {
      seen = "";
      if (isAsking) return;
      clearTimeout(timer);
      follow();
    },
  };
}
