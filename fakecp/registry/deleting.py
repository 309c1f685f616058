"""What a delete does to an object: grace periods, finalizers and preconditions."""

import dataclasses

from fakecp.api import meta
from fakecp.api.errors import Conflict
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request
from fakecp.sdk.protocols import Propagation

MAX_WAIT_SECONDS = 2**63 // 10**9
"""The longest duration that Go can hold."""
_COLLECTOR_FINALIZERS = {Propagation.ORPHAN: "orphan", Propagation.FOREGROUND: "foregroundDeletion"}


def marked(obj: Object, grace: int, finalizers: list[str], now: float) -> Object:
    metadata = obj["metadata"]
    generation = metadata.get("generation")
    deadline = now + min(grace, MAX_WAIT_SECONDS)
    if meta.is_deleting(obj):
        running = min(metadata.get("deletionGracePeriodSeconds", 0), MAX_WAIT_SECONDS)
        deadline = times.parse_timestamp(metadata["deletionTimestamp"]) - running + min(grace, MAX_WAIT_SECONDS)
        if running and deadline < now:
            deadline, grace = now, min(grace, 1)
    elif generation:
        generation += 1
    return meta.with_metadata(
        obj,
        deletionTimestamp=times.timestamp(deadline),
        deletionGracePeriodSeconds=grace,
        generation=generation,
        finalizers=finalizers or None,
    )


def is_under_way(request: Request, obj: Object, how: DeleteOptions) -> bool:
    """Whether a grace period runs that this request does not shorten."""
    running = obj["metadata"].get("deletionGracePeriodSeconds", 0)
    if running <= 0 or request.served.strategy.grace_period(obj, None) is None:
        return False
    return how.grace_seconds is None or (1 if how.grace_seconds < 0 else how.grace_seconds) >= running


def finalizers_after(obj: Object, asked: Propagation | None, default: Propagation | None) -> list[str]:
    """The request's policy goes before a finalizer that is already there, and that before the kind's default."""
    finalizers = meta.finalizers(obj)
    if default is None or (asked is None and set(finalizers) & set(_COLLECTOR_FINALIZERS.values())):
        return finalizers
    wanted = _COLLECTOR_FINALIZERS.get(asked or default)
    kept = [name for name in finalizers if name == wanted or name not in _COLLECTOR_FINALIZERS.values()]
    return kept if wanted is None or wanted in kept else [*kept, wanted]


def check_preconditions(request: Request, obj: Object, how: DeleteOptions) -> None:
    checks = (
        ("UID", how.uid, meta.uid(obj), "deleted and then recreated"),
        ("ResourceVersion", how.resource_version, obj["metadata"]["resourceVersion"], "modified"),
    )
    for what, wanted, found, cause in checks:
        if wanted not in (None, found):
            mismatch = f"the {what} in the precondition ({wanted}) does not match the {what} in record ({found})"
            # Upstream names the kind here, where it names the resource elsewhere.
            subject = dataclasses.replace(request.resource, plural=request.resource.kind)
            raise Conflict.of(subject, request.name, f"{mismatch}. The object might have been {cause}")
