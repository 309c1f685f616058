"""Every verb on a stored resource, in upstream's order of steps. A special handler overrides a step."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable

from fakecp.api import errors, meta, names
from fakecp.api.errors import AlreadyExists, Conflict, NotFound, StatusError
from fakecp.api.meta import Object
from fakecp.kinds import metadata as metadata_rules
from fakecp.registry import bodies, deleting, options, patching, reading, sizes, writing
from fakecp.registry.handler import Handler
from fakecp.registry.managed import entries, ownership
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Listing, Reply, Request, Single
from fakecp.registry.writing import Overtaken
from fakecp.schema import empties, equality, releases
from fakecp.sdk.admission import AdmissionRequest, Operation
from fakecp.sdk.protocols import PatchType
from fakecp.storage.record import Record
from fakecp.storage.store import Write

NAME_ATTEMPTS = 8
_SYSTEM_FIELDS = ("uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "selfLink")


class Stored(Handler):
    async def get(self, request: Request) -> Reply:
        reading.requested_revision(self.backend.store, request)
        record = await self.require(request)
        return Single(record.object, raw=record.raw)

    async def list(self, request: Request) -> Listing:
        return await reading.listing(self.backend.store, request)

    async def watch(self, request: Request) -> Reply:
        return reading.events(self.backend, request)

    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        return await self.insert(request, bodies.resource_body(request))

    async def update(self, request: Request) -> Reply:
        options.check_write(request)
        new = bodies.resource_body(request)
        bodies.check_name(request, new)
        bodies.drop_repeated_owners(request, new)
        if request.served.strategy.create_on_update and not request.subresource and not await self.find(request):
            if meta.uid(new):
                raise writing.uid_mismatch(request, meta.uid(new), "")
            return await self._insert_instead(request, new)
        if (
            releases.has("a missing object's UID is a failed precondition")
            and meta.uid(new)
            and not await self.find(request)
        ):
            raise writing.uid_mismatch(request, meta.uid(new), "")
        unused = [new]

        def replacement(old: Object) -> Object:
            obj = unused.pop() if unused else bodies.resource_body(request)
            if meta.uid(obj) not in ("", meta.uid(old)):
                raise writing.uid_mismatch(request, meta.uid(obj), meta.uid(old))
            return obj

        return await self.modify(request, replacement)

    async def patch(self, request: Request) -> Reply:
        options.check_write(request)
        if request.patch_type is PatchType.APPLY and not request.subresource and not await self.find(request):
            new = self._patched(request, None)
            # If another write creates it while a webhook thinks, this one is applied to that.
            with contextlib.suppress(AlreadyExists):
                return await self._insert_instead(request, new)
        return await self.modify(request, lambda old: self._patched(request, old))

    def _patched(self, request: Request, old: Object | None) -> Object:
        kind = bodies.kind_of(request.served)
        if old is not None and request.patch_type is not PatchType.APPLY:
            new = patching.patched(request, kind, old)
        else:
            owners = ownership.of(request.served, request.subresource)
            new = patching.applied(request, kind, owners, old, self.backend.clock.timestamp())
        if old is None and meta.uid(new):
            problem = f"the provided object specified uid {meta.uid(new)}, and no existing object was found"
            raise Conflict.of(request.resource, request.name, f"uid mismatch: {problem}")
        bodies.place_in_namespace(request, new)
        bodies.check_name(request, new)
        return new

    async def _insert_instead(self, request: Request, obj: Object) -> Single:
        self.backend.authorizer.require(request.access("create"))
        return await self.insert(request, meta.with_metadata(obj, resourceVersion=None))

    async def insert(self, request: Request, obj: Object) -> Single:
        """Take a decoded object through admission and validation into the store."""
        for name in _SYSTEM_FIELDS if request.verb == "create" else ("creationTimestamp", "selfLink"):
            obj["metadata"].pop(name, None)
        if request.verb != "patch":
            bodies.drop_repeated_owners(request, obj)
        admission = await self._mutated(request, obj, None)
        obj = admission.object
        obj["metadata"] |= {"uid": self.backend.entropy.uid(), "creationTimestamp": self.backend.clock.timestamp()}
        if "name" not in obj["metadata"] and "generateName" in obj["metadata"]:
            admission.name = obj["metadata"]["name"] = self._free_name(request, obj["metadata"]["generateName"])
        request = request.named(meta.name(obj))
        self.prepare_create(request, obj)
        strategy = request.served.strategy
        if problems := list(strategy.validate(obj)):
            writing.refuse_invalid(request, writing.as_stated(request, obj, problems, strategy.validate))
        writing.refuse_invalid(request, metadata_rules.validate_common(obj, names.path_segment))
        request.warnings += strategy.create_warnings(obj)
        await self.backend.admission.validate(admission)
        if (
            not request.dry_run
            and writing.VERSION.fullmatch(given := obj["metadata"].get("resourceVersion", ""))
            and int(given)
        ):
            raise StatusError("resourceVersion should not be set on objects to be created")
        try:
            return await self.commit(request, obj, None, code=201)
        except Overtaken:
            raise writing.already_exists(request, obj, await self.find(request)) from None

    async def modify(self, request: Request, produce: Callable[[Object], Object]) -> Single:
        """Replace an object by what `produce` makes of it: a fresh decoded object, on each attempt."""
        while True:
            current = await self.require(request)
            admission = await self._mutated(request, produce(current.object), current.object)
            new, old = admission.object, current.object
            self.check_update(request, new, old)
            await self.backend.admission.validate(admission)
            with contextlib.suppress(Overtaken):
                if self.is_finalized(new, old):
                    await self.commit(request, old, current, deleted=True)
                    return Single(new)
                return await self.commit(request, new, current)

    async def _mutated(self, request: Request, new: Object, old: Object | None) -> AdmissionRequest:
        """Ownership is recorded first, so what admission adds belongs to nobody."""
        if request.patch_type is not PatchType.APPLY:
            owners = ownership.of(request.served, request.subresource)
            owners.record_update(old, new, options.manager(request), self.backend.clock.timestamp(), request.stated)
        recorded = new["metadata"].get("managedFields")
        admission = request.for_admission(Operation.UPDATE if old else Operation.CREATE, new, old or {})
        await self.backend.admission.mutate(admission)
        if admission.object is not new:
            bodies.place_in_namespace(request, admission.object)
        if (left := admission.object["metadata"].get("managedFields")) is not recorded and left != recorded:
            request.warnings += entries.repair(admission.object, recorded)
        bodies.drop_repeated_owners(request, admission.object, " after mutating admission happens")
        return admission

    def check_update(self, request: Request, new: Object, old: Object) -> None:
        """The steps between the two phases of admission."""
        writing.check_version(request, new, old)
        self.prepare_update(request, new, old)
        strategy = request.served.strategy
        rules = strategy.subresources[request.subresource] if request.subresource else strategy
        common = [
            *metadata_rules.validate_common(new, names.path_segment),
            *metadata_rules.validate_common_update(new, old),
        ]
        if problems := list(rules.validate_update(new, old)):
            problems = writing.as_stated(request, new, problems, functools.partial(rules.validate_update, old=old))
        writing.refuse_invalid(request, [*common, *problems])
        request.warnings += rules.update_warnings(new, old)
        if entries.differ_only_in_times(new, old):
            meta.carry_over(old["metadata"], new["metadata"], "managedFields")

    def prepare_create(self, request: Request, obj: Object) -> None:
        served = request.served
        if "status" in served.subresources and not served.strategy.keeps_status_on_create:
            meta.carry_over(served.blank, obj, "status")
        if served.strategy.generation_follows:
            obj["metadata"]["generation"] = 1
        served.strategy.prepare_create(obj)

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        strategy, metadata = request.served.strategy, new["metadata"]
        meta.carry_over(old["metadata"], metadata, "generation", "creationTimestamp")
        metadata.setdefault("uid", meta.uid(old))
        metadata.pop("selfLink", None)
        if meta.is_deleting(old):
            metadata["deletionTimestamp"] = old["metadata"]["deletionTimestamp"]
        if "deletionGracePeriodSeconds" in old["metadata"]:
            metadata.setdefault("deletionGracePeriodSeconds", old["metadata"]["deletionGracePeriodSeconds"])
        if request.subresource:
            strategy.subresources[request.subresource].prepare_update(new, old)
        else:
            if "status" in request.served.subresources:
                meta.carry_over(old, new, "status")
            strategy.prepare_update(new, old)
        shape, parts = request.served.shape.node, strategy.generation_follows
        stated = empties.restored(shape, new, request.stated) if strategy.empty_is_a_change else new
        if not all(equality.same(shape.child(part), stated.get(part), old.get(part)) for part in parts):
            new["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1

    def is_finalized(self, new: Object, old: Object) -> bool:
        """Whether this update takes away the last thing that held up a deletion."""
        waiting = old["metadata"].get("deletionGracePeriodSeconds")
        return meta.is_deleting(old) and not meta.finalizers(new) and not waiting

    def is_unchanged(self, request: Request, new: Object, old: Object) -> bool:
        return new == old

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        """Store an object in the place of `current`, or raise Overtaken. A write that changes nothing is none."""
        store, served = self.backend.store, request.served
        stored_form = await served.conversion.to_stored(obj)
        if request.epoch != store.epoch:
            raise Conflict.of(request.resource, request.name, "the cluster was reset while this request was under way")
        latest = store.collection(served.collection).get(request.key)
        if (latest and latest.revision) != (current and current.revision):
            raise Overtaken
        if request.dry_run or (latest and not deleted and self.is_unchanged(request, stored_form, latest.object)):
            return Single(obj if stored_form is obj else await served.conversion.adopt(stored_form), code)
        if not deleted and request.source.size + len(latest.raw if latest else b"") > sizes.WORTH_MEASURING:
            stored_form = sizes.fitted(request, stored_form)
        (change,) = store.commit([Write(served.collection, stored_form, deleted)])
        author = (request.user.name, request.user_agent, request.verb, request.subresource)
        self.backend.journal.authorship.note(change.record.revision, self.backend.clock.now(), *author)
        (record,) = await served.conversion.to_served([change.record])
        return Single(record.object, code, record.raw)

    def _free_name(self, request: Request, prefix: str) -> str:
        taken = self.backend.store.collection(request.served.collection)
        for _ in range(NAME_ATTEMPTS):
            name = self.backend.entropy.name(prefix)
            if taken.get(meta.ObjectKey(request.namespace, name)) is None:
                break
        return name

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
                await self.remove(request.named(meta.name(record.object)), how)
        return listing

    async def remove(self, request: Request, how: DeleteOptions) -> Single:
        request = dataclasses.replace(request, query={"dryRun": "All"} if how.dry_run else {})
        while True:
            current = await self.require(request)
            self.check_preconditions(request, current.object, how)
            if deleting.is_under_way(request, current.object, how):
                return Single(current.object)
            admission = request.for_admission(Operation.DELETE, {}, current.object)
            admission.options = (how.given or {}) | admission.options
            await self.backend.admission.mutate(admission)
            await self.backend.admission.validate(admission)
            with contextlib.suppress(Overtaken):
                return await self.remove_admitted(request, current, how)

    def check_preconditions(self, request: Request, obj: Object, how: DeleteOptions) -> None:
        deleting.check_preconditions(request, obj, how)

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        """Delete now, or mark the object and leave the rest to its kubelet and its finalizers."""
        strategy, obj = request.served.strategy, current.object
        finalizers = deleting.finalizers_after(obj, how.propagation, strategy.default_propagation)
        asked = 1 if (how.grace_seconds or 0) < 0 else how.grace_seconds
        grace = strategy.grace_period(obj, asked)
        if deleting.is_under_way(request, obj, how):
            return Single(obj)
        if grace is not None and meta.is_deleting(obj):
            grace = asked if obj["metadata"].get("deletionGracePeriodSeconds") else None
        if finalizers or grace is not None:
            marked = await self.commit(
                request, deleting.marked(obj, grace or 0, finalizers, self.backend.clock.now()), current
            )
            if finalizers or grace or request.dry_run:
                return marked
            current = await self.require(request)
        gone = await self.commit(request, current.object, current, deleted=True)
        if strategy.returns_deleted:
            return gone
        details = errors.details_of(request.resource.group, request.resource.plural, request.name)
        return Single(errors.status(status="Success", details=details | {"uid": meta.uid(obj)}))
