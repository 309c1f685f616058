"""What each mutating plugin did to an object, for the journal."""

from collections.abc import Iterator
from typing import Any

import orjson

from fakecp.api.admission import AdmissionRequest
from fakecp.api.meta import Object


class Tracker:
    """Compares JSON text first, because most plugins leave most objects alone."""

    def __init__(self, request: AdmissionRequest) -> None:
        self._request, self._text = request, orjson.dumps(request.object)

    def credit(self, author: str) -> None:
        """Each change since the last call has a `path`, and `from` and `to` where those are plain values."""
        obj = self._request.object
        before, self._text = self._text, orjson.dumps(obj)
        if before != self._text and (changes := list(_differences("", orjson.loads(before), obj))):
            self._request.changes.setdefault(author, []).extend(changes)


def _differences(path: str, old: Any, new: Any) -> Iterator[Object]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if old.get(key) != new.get(key):
                yield from _differences(f"{path}.{key}" if path else key, old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            if before != after:
                yield from _differences(f"{path}[{index}]", before, after)
    else:
        values = {"from": old, "to": new}
        yield {"path": path} | {name: value for name, value in values.items() if isinstance(value, str | int | float)}
