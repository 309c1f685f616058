"""A bounded record of decisions and their reasons, kept so that a user can ask why."""

import functools
import weakref
from collections import deque
from typing import Any, NamedTuple

import orjson

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.domain import confidential
from fakecp.sdk.authorship import Authorship
from fakecp.sdk.clock import Clock

CAPACITY = 50_000
NAME_LENGTH = 300
SUMMARY_LENGTH = 10_000
"""A refusal may quote the object, and an operator may repeat its mistake for hours."""


class Decision(NamedTuple):
    at: float
    component: str
    action: str
    kind: str
    namespace: str
    name: str
    uid: str
    summary: str
    encoded_details: str

    @property
    def details(self) -> dict[str, Any]:
        decoded: dict[str, Any] = orjson.loads(self.encoded_details)
        return decoded


class Bookmark(NamedTuple):
    decisions: tuple[Decision, ...]
    dropped: int
    revision: int
    undone: tuple[range, ...]


@functools.lru_cache(maxsize=512)
def _shared(text: str) -> str:
    """Replicas get the same decisions, so they can hold the same strings."""
    return text


class Journal:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.decisions: deque[Decision] = deque(maxlen=CAPACITY)
        self.dropped = 0
        """How many of the oldest decisions have made room."""
        self.version = 0
        """Rises with each change."""
        self.authorship = Authorship()
        self._refusals: weakref.WeakSet[StatusError] = weakref.WeakSet()

    def record(self, component: str, action: str, subject: Object, summary: str, **details: Any) -> None:
        """`action` is one word (`scheduled`, `spared`), `summary` one sentence, `details` JSON values."""
        metadata = subject["metadata"]
        identity = (_shared(metadata.get("namespace", "")), metadata.get("name", ""), metadata.get("uid", ""))
        encoded = orjson.dumps(details, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
        told = (_shared(summary[:SUMMARY_LENGTH]), _shared(encoded))
        self.version += 1
        self.dropped += len(self.decisions) == CAPACITY
        self.decisions.append(Decision(self._clock.now(), component, action, subject["kind"], *identity, *told))

    def record_refusal(
        self, component: str, error: StatusError, sent: Object, stored: Object, *, plugin: str, **details: str
    ) -> None:
        """Once for each error, by the first part that sees it. `stored` is empty for what does not exist."""
        if error in self._refusals:
            return
        self._refusals.add(error)
        metadata = (stored or sent)["metadata"]
        if not stored:
            # It has no UID, though one may have been drawn, and every attempt under a generated name is the same.
            prefix, name = metadata.get("generateName", ""), metadata.get("name", "")
            name = prefix if prefix and (not name or name.startswith(prefix)) else name
            metadata = metadata | {"uid": "", "name": name[:NAME_LENGTH]}
        subject = {"kind": sent["kind"], "metadata": metadata}
        message = confidential.refusal(str(error), sent, stored)
        summary = f"{plugin} refused a request of {details['user']}: {message}"
        state = {"owners": [each.get("uid") for each in meta.owners(subject)], "version": spec_version(stored)}
        self.record(component, "refused", subject, summary, plugin=plugin, **details, **state)

    def bookmark(self, revision: int) -> Bookmark:
        return Bookmark(tuple(self.decisions), self.dropped, revision, self.authorship.undone)

    def return_to(self, bookmark: Bookmark, revision: int) -> None:
        """`revision` is the store's, once its objects are as they were at the bookmark."""
        self.decisions, self.dropped = deque(bookmark.decisions, maxlen=CAPACITY), bookmark.dropped
        self.authorship.undone = (*bookmark.undone, range(bookmark.revision + 1, revision + 1))
        self.version += 1


def spec_version(obj: Object) -> str:
    """Changes when a write of more than the status succeeds. Empty for no object."""
    metadata = obj.get("metadata", {})
    return str(metadata.get("generation") or metadata.get("resourceVersion", ""))
