"""What has changed since a snapshot."""

from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS, LEASES
from fakecp.control.checkpoint import Checkpoint
from fakecp.control.explain import naming, writes
from fakecp.control.explain.discretion import Discretion
from fakecp.control.explain.naming import Ref
from fakecp.control.plane import ControlPlane

_CHANGE_BY_THEMSELVES = (EVENTS.name, LEASES.name)
_SIGNS = {"created": "+", "deleted": "-", "changed": "~", "replaced": "!"}


def since(checkpoint: Checkpoint, plane: ControlPlane, discretion: Discretion) -> Object:
    originals = checkpoint.objects.originals
    discretion.learn(record.object for record in originals.values() if record)
    objects: list[Object] = []
    left_out = 0
    for (collection, key), original in originals.items():
        current = plane.store.collection(collection).get(key)
        old, new = (record.object if record else {} for record in (original, current))
        if (change := _change(old, new, discretion)) and collection not in _CHANGE_BY_THEMSELVES:
            objects.append(change)
        elif change:
            left_out += 1
    objects.sort(key=lambda each: (each["kind"], each["namespace"], naming.natural(each["name"])))
    told = discretion.applied({"objects": objects, "leftOut": left_out})
    return told | {"text": "\n".join(_lines(told))}


def _change(old: Object, new: Object, discretion: Discretion) -> Object | None:
    if not old and not new:
        return None
    lines = writes.lines(old, new, discretion.blank) if new else []
    change = (
        "created" if not old else "deleted" if not new else "changed" if meta.uid(old) == meta.uid(new) else "replaced"
    )
    return {**Ref.to(new or old)._asdict(), "change": change, "lines": lines} if lines or change != "changed" else None


def _lines(told: Object) -> Iterator[str]:
    for each in told["objects"]:
        yield f"{_SIGNS[each['change']]} {Ref(*(each[part] for part in Ref._fields))} was {each['change']}"
        # The fields of a new object are in the JSON.
        yield from (f"    {line}" for line in each["lines"] if each["change"] != "created")
    if not told["objects"]:
        yield "No object has changed."
    if told["leftOut"]:
        yield f"Events and leases are left out: {told['leftOut']}."
