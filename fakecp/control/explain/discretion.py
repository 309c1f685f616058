"""Keep Secrets' values and environments out of text that may quote them: messages, events, logs, other fields."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import orjson

from fakecp.api import meta
from fakecp.api.resources import CRDS, EVENTS, PODS
from fakecp.control.plane import ControlPlane
from fakecp.domain import confidential, pods

T = TypeVar("T")

_MAY_HOLD_VALUES = re.compile(rb'nv(?:s|Vars?|ironment(?:Variables)?)?":[\[{]|"kind":"Secret"|"termination":')
_NEVER_QUOTE = frozenset(
    ("id", "culprit", "uid", "kind", "time", "now", "version", "health", "group", "relation", "workload")
)
"""Keys of what the page finds its way by."""
_KEYED_BY_USERS = ("labels", "annotations", "details")


class Discretion:
    """Knows the values in the cluster and in its history. It reads them when asked, so a write pays nothing."""

    def __init__(self, plane: ControlPlane, reset_at: int) -> None:
        """What a restore has taken back since the revision `reset_at` may still be in a log."""
        self._plane, self._reset_at = plane, reset_at
        self._values: set[str] = set()
        self._spellings: set[str] = set()
        self._read_up_to = 0

    def catch_up(self) -> None:
        for raw in filter(_MAY_HOLD_VALUES.search, self._unread()):
            self.learn([orjson.loads(raw)])
        self._read_up_to = self._plane.store.revision

    def learn(self, objects: Iterable[meta.Object]) -> None:
        for value in set(confidential.values(*objects)) - self._values:
            self._values.add(value)
            self._spellings |= confidential.spellings(value)

    def blank(self, text: str) -> str:
        return confidential.blank(text, self._spellings)

    def applied(self, shown: T) -> T:
        """To all the text in a JSON value."""
        encoded = orjson.dumps(shown)
        found = {each for each in self._spellings if orjson.dumps(each)[1:-1] in encoded}
        if found:
            public = "\0".join(set(self._public()))
            found = {each for each in found if each not in public}
        blanked: T = _blanked(shown, found, _NEVER_QUOTE) if found else shown
        return blanked

    def _unread(self) -> Iterator[bytes]:
        store, authorship = self._plane.store, self._plane.journal.authorship
        if not self._read_up_to:
            for served in self._plane.catalog.stored():
                yield from (each.raw for each in store.collection(served.collection).list() if served.resource != CRDS)
        for row, _ in store.log.all_rows_after(self._read_up_to):
            if row.collection not in (CRDS.name, EVENTS.name) and (
                row.id > self._reset_at or authorship.stands(row.id)
            ):
                yield row.value

    def _public(self) -> Iterator[str]:
        """Names and images are shown anyway, and a variable often holds one."""
        store = self._plane.store
        for served in self._plane.catalog.stored():
            yield from (meta.name(record.object) for record in store.collection(served.collection).list())
        for record in store.collection(PODS.name).list():
            yield from (container.get("image", "") for _, container in pods.containers(record.object))


def _blanked(value: Any, spelt: set[str], spared: frozenset[str]) -> Any:
    if isinstance(value, dict):
        return {
            key: each if key in spared else _blanked(each, spelt, frozenset() if key in _KEYED_BY_USERS else spared)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_blanked(each, spelt, spared) for each in value]
    return confidential.blank(value, spelt) if isinstance(value, str) else value
