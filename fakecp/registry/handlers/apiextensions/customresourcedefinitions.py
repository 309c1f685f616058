"""What upstream's controllers do for a CRD a moment after a write is done here before the write's answer leaves."""

import contextlib
import dataclasses

from fakecp.api import conditions, meta, users
from fakecp.api.errors import NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS
from fakecp.kinds.apiextensions import establishing
from fakecp.registry import definitions, options
from fakecp.registry.handlers.apiregistration import local
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request, Single
from fakecp.registry.served import Served
from fakecp.registry.stored import Stored
from fakecp.registry.writing import Overtaken
from fakecp.storage.record import Record

FINALIZER = "customresourcecleanup.apiextensions.k8s.io"
_PENDING = "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon"


class Definitions(Stored):
    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        if not request.dry_run:
            await self._establish(obj["spec"]["group"])
        return reply

    async def remove_admitted(self, request: Request, current: Record, how: DeleteOptions) -> Single:
        crd, now = current.object, self.backend.clock.timestamp()
        if meta.is_deleting(crd):
            return await super().remove_admitted(request, current, how)
        finalizers = list(dict.fromkeys([*meta.finalizers(crd), FINALIZER]))
        marked = meta.with_metadata(crd, deletionTimestamp=now, finalizers=finalizers)
        marked["status"] = self._terminating(crd, True, "InstanceDeletionPending", _PENDING)
        reply = await self.commit(request, marked, current)
        if not request.dry_run:
            await self._delete_objects(meta.key(crd))
            await self.finish_deletion(meta.key(crd))
        return reply

    async def finish_deletion(self, key: ObjectKey) -> None:
        """Let a CRD go once its last object has."""
        record = self._stored(key)
        if record is None or FINALIZER not in meta.finalizers(record.object) or not meta.is_deleting(record.object):
            return
        crd = record.object
        if self.backend.store.collection(key.name) and not definitions.is_built_in(self.backend.catalog, crd):
            progress = self._terminating(
                crd, True, "InstanceDeletionInProgress", "CustomResource deletion is in progress"
            )
            await self._write(crd | {"status": progress})
        else:
            done = meta.with_metadata(crd, finalizers=[f for f in meta.finalizers(crd) if f != FINALIZER] or None)
            done["status"] = self._terminating(crd, False, "InstanceDeletionCompleted", "removed all instances")
            await self._write(done)
            await self._establish(crd["spec"]["group"])

    def _stored(self, key: ObjectKey) -> Record | None:
        return self.backend.store.collection(CRDS.name).get(key)

    def _terminating(self, crd: Object, holds: bool, reason: str, message: str) -> Object:
        condition = establishing.condition("Terminating", holds, reason, message)
        found = conditions.updated(conditions.of(crd), condition, self.backend.clock.timestamp())
        return {**crd["status"], "conditions": found}

    def _own_request(self, served: Served, verb: str, key: ObjectKey, subresource: str = "") -> Request:
        epoch = self.backend.store.epoch
        return Request(users.API_SERVER, verb, served, *key, subresource, user_agent="kube-apiserver", epoch=epoch)

    async def _establish(self, group: str) -> None:
        """A name that one CRD gives up may be what another is waiting for."""
        collection, now = self.backend.store.collection(CRDS.name), self.backend.clock.timestamp()
        for key in [meta.key(record.object) for record in collection.indexed(local.by_group, group)]:
            if record := self._stored(key):
                others = (other.object for other in collection.indexed(local.by_group, group) if other is not record)
                if (status := establishing.status(record.object, others, now)) != record.object["status"]:
                    await self._write(record.object | {"status": status})
        local.register(self.backend, group)

    async def _write(self, crd: Object) -> None:
        served = self.backend.catalog.lookup(CRDS)
        assert served
        request = self._own_request(served, "update", meta.key(crd), "status")
        # A conflict means that another request has written the CRD, and goes on from there.
        with contextlib.suppress(StatusError):
            await Stored(self.backend).modify(request, lambda _: meta.with_metadata(crd))

    async def _delete_objects(self, key: ObjectKey) -> None:
        """As upstream: through the registry, so finalizers hold, but without admission."""
        record = self._stored(key)
        if record is None or definitions.is_built_in(self.backend.catalog, record.object):
            return
        objects, versions = Stored(self.backend), record.object["spec"]["versions"]
        served = definitions.serve(record, next(each for each in versions if each["storage"]), self.backend.webhooks)
        template = self._own_request(served, "delete", ObjectKey("", ""))
        for doomed in self.backend.store.collection(key.name).list():
            namespace, name = meta.key(doomed.object)
            request = dataclasses.replace(template, namespace=namespace, name=name)
            with contextlib.suppress(NotFound, Overtaken):
                await objects.remove_admitted(request, await objects.require(request), options.for_delete(request))


HANDLER = Definitions
