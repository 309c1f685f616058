"""How objects are told apart, named in a sentence and put in order."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.sdk.journal import Decision

LATEST = "*"
"""In place of a UID: whichever object had the name last."""


class Ref(NamedTuple):
    """What was refused, and so never stored, has no UID."""

    kind: str
    namespace: str
    name: str
    uid: str

    @staticmethod
    def to(obj: Object) -> Ref:
        return Ref(obj["kind"], *meta.key(obj), meta.uid(obj))

    @staticmethod
    def about(decision: Decision) -> Ref:
        return Ref(decision.kind, decision.namespace, decision.name, decision.uid)

    @staticmethod
    def parse(identifier: str) -> Ref:
        kind, _, rest = identifier.partition("/")
        namespace, _, rest = rest.partition("/")
        name, _, uid = rest.rpartition("/")
        return Ref(kind, namespace, name, uid)

    @property
    def id(self) -> str:
        return "/".join(self)

    @property
    def key(self) -> ObjectKey:
        return ObjectKey(self.namespace, self.name)

    @property
    def short(self) -> str:
        return f"{self.kind.lower()} {self.name}"

    def __str__(self) -> str:
        return f"{self.kind.lower()} {self.key}"


def natural(name: str) -> list[str]:
    """A key that puts worker-2 before worker-10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split("([0-9]+)", name)]


def runs(names: Iterable[str]) -> str:
    """All of the names, with `worker-0 to worker-9` for three or more that count up."""

    def series(numbered: tuple[int, str]) -> object:
        position, name = numbered
        parts = re.fullmatch("(.*?)([0-9]+)", name)
        return (parts[1], int(parts[2]) - position) if parts else name

    groups = itertools.groupby(enumerate(sorted(names, key=natural)), series)
    listed = ([name for _, name in group] for _, group in groups)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in listed)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
