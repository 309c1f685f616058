"""Wait until the hosted controllers and the operators have all stopped working."""

import asyncio
import time
from collections import Counter

from fakecp.api.errors import StatusError
from fakecp.api.users import Access, User
from fakecp.control.operators import fields, processes
from fakecp.control.operators.record import Operator, Watched
from fakecp.control.operators.roster import Roster
from fakecp.storage.store import Change

POLL_SECONDS = 0.01
WORK_SECONDS = 0.001
"""Of CPU between two looks. Less is a timer's tick."""
TICKING_FACTOR = 5
"""A process that still ticks, or that cannot be looked at, has to be quiet so many times as long."""
START_QUIET_SECONDS = 0.12
"""With informers: client-go looks every 100 ms whether their caches are filled, and only then begins."""
HOT_WRITES = 100
ABANDONED_SECONDS = 5


class NoRest(StatusError):
    code, reason = 504, "Timeout"


class Crashed(StatusError):
    code, reason = 424, "OperatorCrashed"


async def wait(roster: Roster, timeout_seconds: float) -> None:
    deadline = time.monotonic() + timeout_seconds
    watchers: dict[str, _Watcher] = {}
    while True:
        try:
            await roster.plane.manager.settle(timeout_seconds)
        except StatusError as error:
            raise NoRest(error.message) from None
        watchers = {user: watchers.get(user) or _Watcher(roster, each) for user, each in roster.by_user.items()}
        restless = {each: why for each in watchers.values() if (why := each.look())}
        if not restless:
            for each in watchers.values():
                each.note_rest()
            return
        if time.monotonic() > deadline:
            reasons = "; ".join(each.complaint(why) for each, why in restless.items())
            raise NoRest(f"no rest within {timeout_seconds:g}s: {reasons}")
        await asyncio.sleep(max(each.next_look() for each in restless))


class _Watcher:
    """Follows one operator through one wait."""

    def __init__(self, roster: Roster, operator: Operator) -> None:
        self._roster, self._operator = roster, operator
        self._first_write = self._writes_seen = operator.write_count
        self._changed: set[object] = set()
        self._repeats: Counter[object] = Counter()
        """How often each object was changed since the operator last turned to a new one."""
        self._sample: processes.Sample | None = None
        self._began = self._ticked = self._worked = self._seen_alive = time.monotonic()
        self._quiet_at = 0.0
        """When it will have been quiet for long enough, if nothing more happens."""

    def next_look(self) -> float:
        """In how many seconds. The loop's timers count whole milliseconds."""
        left = self._quiet_at - time.monotonic()
        return left + 0.001 if 0 < left < POLL_SECONDS else POLL_SECONDS

    def look(self) -> str:
        """Why it is not at rest, if it is not."""
        operator = self._operator
        if operator.is_program:
            self._roster.programs.follow(operator)
        if operator.phase == "crashed":
            raise Crashed(operator.crash)
        if operator.phase == "stopped":
            return ""
        self._refuse_hot_loop()
        if self._has_ended():
            return "has ended"
        if operator.phase == "starting":
            return "has not begun to watch"
        if operator.is_program and (why := self._unsteady_pods()):
            return why
        if len(operator.barred) == operator.barred.maxlen:
            if all(map(self._roster.plane.traffic.faults.barring, operator.barred)):
                return ""
            operator.barred.clear()
            operator.stir()
        if operator.in_flight:
            return f"waits for the answer to a {operator.in_flight[0].verb} of {operator.in_flight[0].resource}"
        for watch in self._roster.plane.traffic.watches_of(operator.user):
            if watch.under_way:
                return f"has not yet got all events of {watch.access.resource}"
            if watch.access.resource != "leases":
                operator.last_active = max(operator.last_active, watch.last_sent)
        if missing := self._missing_watches():
            return f"has not watched {missing[0][0]} again"
        return "" if operator.rested_at > operator.last_active else self._unquiet()

    def note_rest(self) -> None:
        operator = self._operator
        if operator.phase == "running":
            operator.rested_at, operator.last_watches = time.monotonic(), self._roster.open_watches(operator)
            operator.awaited = {
                key: until for key, until in operator.awaited.items() if key not in operator.last_watches
            }
            operator.asked.clear()

    def _has_ended(self) -> bool:
        """Its process has gone. Whoever started it is about to say why, unless they were killed along with it."""
        operator = self._operator
        if operator.is_program or all(map(processes.is_visible, operator.pids())):
            self._seen_alive = time.monotonic()
            return False
        if time.monotonic() - self._seen_alive > ABANDONED_SECONDS:
            operator.phase = "stopped"
        return True

    def _unsteady_pods(self) -> str:
        operator, programs, now = self._operator, self._roster.programs, time.monotonic()
        if now < operator.ready_by and not programs.are_ready(operator.user):
            return "has a pod that is not ready"
        operator.ready_by = 0
        return (
            "is shutting down" if now - self._began < operator.patience and programs.is_leaving(operator.user) else ""
        )

    def _missing_watches(self) -> list[Watched]:
        operator, now = self._operator, time.monotonic()
        lost = operator.awaited.keys() - self._roster.open_watches(operator) if operator.awaited else ()
        return [each for each in lost if operator.awaited[each] > now and not self._is_refused(each)]

    def _is_refused(self, watched: Watched) -> bool:
        """A fault that lasts keeps it from watching, so there is nothing to wait for."""
        (resource, _, group), namespace, name = watched[0].partition("."), *watched[1:]
        access = Access(User(self._operator.user), "watch", group, resource, namespace, name)
        return self._roster.plane.traffic.faults.barring(access) is not None

    def _unquiet(self) -> str:
        operator, now = self._operator, time.monotonic()
        before, self._sample = self._sample, processes.sample(pids) if (pids := operator.pids()) else None
        used = abs(self._sample.cpu_seconds - before.cpu_seconds) if self._sample and before else None
        working = bool(self._sample and self._sample.working)
        if used is None or used > 0 or working:
            self._ticked = now
        if (used or 0) > WORK_SECONDS or (working and before and before.working):
            self._worked = now
        may_await_caches = operator.has_informers and not operator.rested_at
        quiet = max(operator.quiet, START_QUIET_SECONDS) if may_await_caches else operator.quiet
        self._quiet_at = max(operator.last_active, self._ticked) + quiet
        if now - operator.last_active < quiet:
            return "keeps making requests"
        is_still = now - self._ticked >= quiet
        only_ticks = not working and now - max(self._worked, operator.last_active) >= TICKING_FACTOR * quiet
        return "" if is_still or only_ticks else "keeps using the processor"

    def _will_see_more(self) -> bool:
        """Its view is stale for now. A correct operator may loop meanwhile, say for an owner that has gone."""
        watches = self._roster.plane.traffic.watches_of(self._operator.user)
        return self._operator.is_blinded or any(each.is_lagging for each in watches) or bool(self._missing_watches())

    def _refuse_hot_loop(self) -> None:
        if self._will_see_more():
            self._repeats.clear()
            self._writes_seen = self._operator.write_count
        for change in self._changes_since(self._writes_seen):
            if (key := _identity(change)) not in self._changed:
                self._changed.add(key)
                self._repeats.clear()
            self._repeats[key] += 1
            if self._repeats[key] >= HOT_WRITES:
                raise NoRest(f"the operator {self._operator.name} is in a hot loop: {self._loop()}")
        self._writes_seen = self._operator.write_count

    def complaint(self, why: str) -> str:
        operator = self._operator
        if loop := self._loop():
            return f"the operator {operator.name} is in a hot loop: {loop}"
        commonest = [f" ({n} times a {verb} of {what})" for (verb, what), n in operator.asked.most_common(1) if n > 3]
        return f"the operator {operator.name} {why}{''.join(commonest)}"

    def _changes_since(self, count: int) -> list[Change]:
        writes = self._operator.writes
        return [writes[-back].change for back in range(min(self._operator.write_count - count, len(writes)), 0, -1)]

    def _loop(self) -> str:
        """The object that it has changed most often, and the field that flips."""
        changes = self._changes_since(self._first_write)
        key, times = next(iter(Counter(map(_identity, changes)).most_common(1)), (None, 0))
        if times < 5:
            return ""
        last = [each for each in changes if _identity(each) == key][-4:]
        kind, title = last[-1].record.object["kind"], fields.title(last[-1].record.object)
        if not (before := last[-1].previous) or any(each.deleted for each in last):
            return f"it has created or deleted {title} {times} times"
        states = [fields.of(each.record.object) for each in last]
        flips = []
        for path in fields.changed(before.object, last[-1].record.object):
            values = (fields.shown(kind, path, each.get(path)) or "absent" for each in states)
            flips.append(f"{fields.text(path)} went {' -> '.join(values)}")
        return f"it has changed {title} {times} times; at last {'; '.join(flips[:3]) or 'only in its managedFields'}"


def _identity(change: Change) -> object:
    return change.collection, change.key
