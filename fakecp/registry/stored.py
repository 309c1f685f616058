"""The handler of every stored resource. It adds deletion to the verbs of `reading` and `writing`."""

import contextlib
import dataclasses

from fakecp.api import errors, meta, times
from fakecp.api.admission import Operation
from fakecp.api.errors import Conflict, NotFound
from fakecp.api.meta import Object
from fakecp.api.protocols import Propagation
from fakecp.registry import options
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.writing import Overtaken, Writing
from fakecp.storage.store import Record

_COLLECTOR_FINALIZERS = {Propagation.ORPHAN: "orphan", Propagation.FOREGROUND: "foregroundDeletion"}


class Stored(Writing):
    async def delete(self, request: Request) -> Reply:
        return await self.remove(request, options.for_delete(request))

    async def deletecollection(self, request: Request) -> Reply:
        how = options.for_delete(request)
        listing = await self.list(request)
        for record in listing.records:
            with contextlib.suppress(NotFound):
                await self.remove(dataclasses.replace(request, name=meta.name(record.object)), how)
        return listing

    async def remove(self, request: Request, how: DeleteOptions) -> Single:
        request = dataclasses.replace(request, query={"dryRun": "All"} if how.dry_run else {})
        while True:
            current = await self.require(request)
            _check_preconditions(request, current.object, how)
            admission = request.for_admission(Operation.DELETE, {}, current.object)
            await self.backend.admission.mutate(admission)
            await self.backend.admission.validate(admission)
            with contextlib.suppress(Overtaken):
                return await self.remove_admitted(request, current, how)

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        """Delete now, or mark the object and leave the rest to its kubelet and its finalizers."""
        strategy, obj = request.served.strategy, current.object
        finalizers = finalizers_after(obj, how.propagation, strategy.default_propagation)
        grace = strategy.grace_period(obj, how.grace_seconds)
        if grace is not None and (running := obj["metadata"].get("deletionGracePeriodSeconds")) is not None:
            if running > 0 and (how.grace_seconds is None or how.grace_seconds >= running):
                return Single(obj)
            shortened = 1 if (how.grace_seconds or 0) < 0 else how.grace_seconds
            grace = shortened if running > 0 else None
        if finalizers or grace is not None:
            marked = await self.commit(request, self.marked(obj, grace or 0, finalizers), current)
            if finalizers or grace or request.dry_run:
                return marked
            current = await self.require(request)
        gone = await self.commit(request, current.object, current, deleted=True)
        if strategy.returns_deleted:
            return gone
        details = errors.details_of(request.resource.group, request.resource.plural, request.name)
        return Single(errors.status(status="Success", details=details | {"uid": meta.uid(obj)}))

    def marked(self, obj: Object, grace: int, finalizers: list[str]) -> Object:
        metadata = obj["metadata"]
        requested_at, generation = self.backend.clock.now(), metadata.get("generation")
        if meta.is_deleting(obj):
            deadline = times.parse_timestamp(metadata["deletionTimestamp"])
            requested_at = deadline - metadata.get("deletionGracePeriodSeconds", 0)
        elif generation:
            generation += 1
        return meta.with_metadata(
            obj,
            deletionTimestamp=times.timestamp(requested_at + grace),
            deletionGracePeriodSeconds=grace,
            generation=generation,
            finalizers=finalizers or None,
        )


def finalizers_after(obj: Object, asked: Propagation | None, default: Propagation | None) -> list[str]:
    """The request's policy goes before a finalizer that is already there, and that before the kind's default."""
    finalizers = meta.finalizers(obj)
    if default is None or (asked is None and set(finalizers) & set(_COLLECTOR_FINALIZERS.values())):
        return finalizers
    wanted = _COLLECTOR_FINALIZERS.get(asked or default)
    kept = [name for name in finalizers if name == wanted or name not in _COLLECTOR_FINALIZERS.values()]
    return kept if wanted is None or wanted in kept else [*kept, wanted]


def _check_preconditions(request: Request, obj: Object, how: DeleteOptions) -> None:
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
