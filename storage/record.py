"""One revision of an object, in as little memory as its readers allow."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import orjson

from fakecp.api.meta import Object
from fakecp.storage.log import RevisionLog


class Record:
    """`raw` is the JSON, which begins with kind and apiVersion. Either it or the object is made on demand."""

    __slots__ = ("object", "raw", "revision")
    object: Object

    def __init__(self, obj: Object | None, raw: bytes, revision: int) -> None:
        self.raw, self.revision = raw, revision
        if obj is not None:
            self.object = obj

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """Called only for an empty slot, so a parsed object is read at full speed."""
            if name == "object":
                self.object = orjson.loads(self.raw)
            elif name == "raw":
                self.raw = self._recall()
            return object.__getattribute__(self, name)

    def _recall(self) -> bytes:
        return _json(self.object)

    @staticmethod
    def encode(obj: Object, revision: int) -> Record:
        metadata = obj["metadata"] | {"resourceVersion": str(revision)}
        stamped = {"kind": obj["kind"], "apiVersion": obj["apiVersion"], **obj, "metadata": metadata}
        return Record(stamped, _json(stamped), revision)

    @staticmethod
    def decode(raw: bytes, revision: int) -> Record:
        return Record(None, raw, revision)


class Shelved(Record):
    """Only the log holds it until it is read. Read it before it is superseded, as the log may then drop it."""

    __slots__ = ("_log",)

    def __init__(self, log: RevisionLog, revision: int) -> None:
        self._log, self.revision = log, revision

    def _recall(self) -> bytes:
        return self._log.value(self.revision)


def _json(obj: Object) -> bytes:
    # The copy gives back the spare room that orjson leaves in its buffer.
    return bytes(memoryview(orjson.dumps(obj)))


def share(fresh: Any, like: Any) -> None:
    """Replace the parts of a dict or list by those of `like` that are equal, so that replicas hold them once.

    Only for built-in kinds: Python takes true for 1, and a custom object can hold either in one place.
    """
    steps = fresh.keys() & like.keys() if type(fresh) is dict else range(min(len(fresh), len(like)))
    for step in steps:
        own, other = fresh[step], like[step]
        if own is other:
            continue
        if own == other:
            fresh[step] = other
        elif type(own) is type(other) and type(own) in (dict, list):
            share(own, other)
