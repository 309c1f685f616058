"""Small steps that most reconcilers share."""

import asyncio
from collections.abc import Iterable
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.controllers.runtime.worker import KEYS_PER_TURN
from fakecp.sdk.controller import Requeue
from fakecp.sdk.protocols import Client


async def pace(counted: int) -> None:
    """After counting many objects, give the other workers the turns that they need to change as many.

    Their changes then share one recount, so the time for each object does not grow with their number.
    """
    for _ in range(counted // KEYS_PER_TURN):
        await asyncio.sleep(0)


def soonest(deadlines: Iterable[float | None]) -> Requeue | None:
    ahead = [deadline for deadline in deadlines if deadline is not None]
    return Requeue(at=min(ahead)) if ahead else None


def with_spec(obj: Object, **changes: Any) -> Object:
    return obj | {"spec": obj["spec"] | changes}


def with_annotations(obj: Object, added: dict[str, str]) -> Object:
    return meta.with_metadata(obj, annotations=meta.annotations(obj) | added)


def without_finalizer(obj: Object, finalizer: str) -> Object:
    return meta.with_metadata(obj, finalizers=[name for name in meta.finalizers(obj) if name != finalizer])


def filled(fields: Object) -> Object:
    return {name: value for name, value in fields.items() if value}


async def write_status(client: Client, resource: Resource, obj: Object, status: Object) -> Object:
    """Write only a status that differs; a zero or an empty list equals an absent field."""
    if filled(status) == filled(obj.get("status") or {}):
        return obj
    return await client.update(resource, obj | {"status": status}, "status")


async def patch_metadata(client: Client, resource: Resource, obj: Object, **changes: Any) -> Object:
    """Replace entries of the metadata. It is a Conflict if the object has changed since it was read."""
    version = {"resourceVersion": obj["metadata"]["resourceVersion"]}
    return await client.patch(resource, meta.key(obj), {"metadata": version | changes})


async def remove_finalizer(client: Client, resource: Resource, obj: Object, finalizer: str) -> None:
    await patch_metadata(client, resource, obj, finalizers=meta.finalizers(without_finalizer(obj, finalizer)))


def is_namespace_terminating(error: StatusError) -> bool:
    """Such a refusal is no failure: whatever wanted the object is about to go too."""
    return any(cause.get("reason") == "NamespaceTerminating" for cause in (error.details or {}).get("causes", ()))


def share_of(total: int, amount: int | str, *, round_up: bool) -> int:
    """A number, or a percentage such as `25%` of the total."""
    if isinstance(amount, int):
        return amount
    return (total * int(amount.removesuffix("%")) + (99 if round_up else 0)) // 100
