"""Who made each revision, and when. The store's log has what they wrote, so a write costs 24 bytes here."""

import bisect
import functools
from array import array
from typing import NamedTuple

KEPT = 12_000
"""As many as the store keeps revisions."""


class Author(NamedTuple):
    user: str
    agent: str
    verb: str
    subresource: str


_shared_author = functools.lru_cache(maxsize=1024)(Author)


class Authorship:
    def __init__(self) -> None:
        self._revisions, self._times = array("q"), array("d")
        self._authors: list[Author] = []
        self.undone: tuple[range, ...] = ()
        """The revisions that resets and restores have taken back, and those that they wrote to do so."""

    def note(self, revision: int, at: float, user: str, agent: str, verb: str, subresource: str) -> None:
        if len(self._authors) == 2 * KEPT:
            del self._revisions[:KEPT], self._times[:KEPT], self._authors[:KEPT]
        self._revisions.append(revision)
        self._times.append(at)
        self._authors.append(_shared_author(user, agent, verb, subresource))

    def of(self, revision: int) -> tuple[float, Author] | None:
        """None for what no request of this process wrote: seeded and loaded objects, and those of a data file."""
        index = bisect.bisect_left(self._revisions, revision)
        if index == len(self._revisions) or self._revisions[index] != revision:
            return None
        return self._times[index], self._authors[index]

    def stands(self, revision: int) -> bool:
        return not any(revision in span for span in self.undone)
