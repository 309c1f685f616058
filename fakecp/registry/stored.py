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

MAX_WAIT_SECONDS = 2**63 // 10**9
"""The longest duration that Go can hold."""
_COLLECTOR_FINALIZERS = {Propagation.ORPHAN: "orphan", Propagation.FOREGROUND: "foregroundDeletion"}


class Stored(Writing):
    async def delete(self, request: Request) -> Reply:
        how = options.for_delete(request)
        reply = await self.remove(request, how)
        if (how.given or {}).get("orphanDependents") is False and meta.is_deleting(left := reply.object):
            reply.code = 200 if self.is_finalized(left, left) else 202
        return reply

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
            self.check_preconditions(request, current.object, how)
            if _is_under_way(request, current.object, how):
                return Single(current.object)
            admission = request.for_admission(Operation.DELETE, {}, current.object)
            admission.options = (how.given or {}) | admission.options
            await self.backend.admission.mutate(admission)
            await self.backend.admission.validate(admission)
            with contextlib.suppress(Overtaken):
                return await self.remove_admitted(request, current, how)

    def check_preconditions(self, request: Request, obj: Object, how: DeleteOptions) -> None:
        check_preconditions(request, obj, how)

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        """Delete now, or mark the object and leave the rest to its kubelet and its finalizers."""
        strategy, obj = request.served.strategy, current.object
        finalizers = finalizers_after(obj, how.propagation, strategy.default_propagation)
        asked = 1 if (how.grace_seconds or 0) < 0 else how.grace_seconds
        grace = strategy.grace_period(obj, asked)
        if _is_under_way(request, obj, how):
            return Single(obj)
        if grace is not None and meta.is_deleting(obj):
            grace = asked if obj["metadata"].get("deletionGracePeriodSeconds") else None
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
        now, generation = self.backend.clock.now(), metadata.get("generation")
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


def _is_under_way(request: Request, obj: Object, how: DeleteOptions) -> bool:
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
