import contextlib
import dataclasses

from fakecp.api import conditions, errors, meta
from fakecp.api.admission import Operation
from fakecp.api.errors import BadRequest
from fakecp.registry import bodies, options
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.stored import Stored
from fakecp.registry.writing import Overtaken

DISRUPTED = {
    "type": "DisruptionTarget",
    "status": "True",
    "reason": "EvictionByEvictionAPI",
    "message": "Eviction API: evicting",
    "lastProbeTime": None,
}


class Eviction(Stored):
    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        admission = request.for_admission(Operation.CREATE, bodies.subresource_body(request), {})
        await self.backend.admission.mutate(admission)
        if meta.name(admission.object) != request.name:
            raise BadRequest("name in URL does not match name in Eviction object")
        await self.backend.admission.validate(admission)
        how = options.delete_options(admission.object.get("deleteOptions", {}))
        if how.dry_run:
            request = dataclasses.replace(request, query={"dryRun": "All"})
        while True:
            with contextlib.suppress(Overtaken):
                current = await self.require(request)
                pod = current.object
                marked = conditions.updated(conditions.of(pod), DISRUPTED, self.backend.clock.timestamp())
                await self.commit(request, pod | {"status": pod["status"] | {"conditions": marked}}, current)
                await self.remove_admitted(request, await self.require(request), how)
                return Single(errors.status(status="Success", code=201), 201)


HANDLER = Eviction
