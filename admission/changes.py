"""What each mutating plugin did to an object, for the journal."""

from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.domain import confidential
from fakecp.sdk.admission import AdmissionRequest

_PLAIN = (str, int, float)


class Tracker:
    """Keeps one copy of the object in step with it, so that a plugin which changes nothing costs one comparison."""

    def __init__(self, request: AdmissionRequest) -> None:
        self._request, metadata = request, request.object["metadata"]
        # managedFields are the larger part of a small pod, and are only ever replaced whole.
        self._copy = meta.clone(meta.with_metadata(request.object, managedFields=None))
        meta.carry_over(metadata, self._copy["metadata"], "managedFields")

    def credit(self, author: str) -> None:
        """Each change since the last call has a `path`, and `from` and `to` where those are plain and no secret."""
        if self._copy != self._request.object:
            self._copy = _caught_up("", self._copy, self._request.object, self._request.changes.setdefault(author, []))


def _caught_up(path: str, old: Any, new: Any, changes: list[Object]) -> Any:
    """A copy of `new` that is made from `old`, which differs from it."""
    if type(old) is dict and type(new) is dict:
        prefix = path and f"{path}."
        for key, value in new.items():
            if key not in old or old[key] != value:
                old[key] = _caught_up(prefix + key, old.get(key), value, changes)
        if len(old) > len(new):
            for key in [key for key in old if key not in new]:
                _caught_up(prefix + key, old.pop(key), None, changes)
        return old
    if type(old) is list and type(new) is list and len(old) == len(new) and path != "metadata.managedFields":
        for index, value in enumerate(new):
            if old[index] != value:
                old[index] = _caught_up(f"{path}[{index}]", old[index], value, changes)
        return old
    change: Object = {"path": path}
    if ".env[" not in path and not confidential.is_copy(old) and not confidential.is_copy(new):
        if isinstance(old, _PLAIN):
            change["from"] = old
        if isinstance(new, _PLAIN):
            change["to"] = new
    changes.append(change)
    return new if isinstance(new, _PLAIN) else meta.clone(new)
