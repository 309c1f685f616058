import contextlib

from fakecp.api import conditions, meta, users
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored
from fakecp.sdk.protocols import PatchType
from fakecp.storage.record import Record

FLOW_SCHEMAS = Resource("flowcontrol.apiserver.k8s.io", "v1", "flowschemas", "FlowSchema", False)
_LEVELS = f"prioritylevelconfigurations.{FLOW_SCHEMAS.group}"
_MANAGER = "api-priority-and-fairness-config-consumer-v1"


class FlowControl(Stored):
    """After a write to a FlowSchema or a priority level, each FlowSchema says whether its level exists."""

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        for record in () if request.dry_run else self.backend.store.collection(FLOW_SCHEMAS.name).list():
            await self._mark(record.object)
        return reply

    async def _mark(self, schema: Object) -> None:
        store, level = self.backend.store, schema["spec"]["priorityLevelConfiguration"]["name"]
        exists = store.collection(_LEVELS).get(ObjectKey("", level)) is not None
        reference = f"This FlowSchema references the PriorityLevelConfiguration object named {quote(level)}"
        condition = {
            "type": "Dangling",
            "status": str(not exists),
            "reason": "Found" if exists else "NotFound",
            "message": f"{reference} {'and it exists' if exists else 'but there is no such object'}",
        }
        if any(condition.items() <= each.items() for each in conditions.of(schema)):
            return
        served = self.backend.catalog.lookup(FLOW_SCHEMAS)
        assert served
        status = {"conditions": [condition | {"lastTransitionTime": self.backend.clock.timestamp()}]}
        body = {"apiVersion": FLOW_SCHEMAS.api_version, "kind": FLOW_SCHEMAS.kind, "status": status}
        query = {"fieldManager": _MANAGER, "force": "true"}
        where = ("", meta.name(schema), "status")
        request = Request(users.API_SERVER, "patch", served, *where, query, body, PatchType.APPLY, epoch=store.epoch)
        # As with any writer of a status, a refusal concerns nobody else.
        with contextlib.suppress(StatusError):
            await Stored(self.backend).patch(request)


HANDLER = FlowControl
