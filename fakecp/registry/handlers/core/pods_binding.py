import contextlib
import dataclasses

from fakecp.api import conditions, errors, field, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import BadRequest, Conflict, StatusError
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.registry import bodies, options, stored, writing
from fakecp.registry.request import Reply, Request, Single
from fakecp.sdk.admission import AdmissionRequest, Operation


class Binding(stored.Stored):
    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        return await self.bind(request, request.for_admission(Operation.CREATE, bodies.subresource_body(request), {}))

    async def bind(self, request: Request, admission: AdmissionRequest) -> Reply:
        await self.backend.admission.mutate(admission)
        binding = admission.object
        if meta.name(binding) != request.name:
            raise BadRequest("name in URL does not match name in Binding object")
        if problems := list(_validate_target(binding["target"])):
            raise StatusError(field.aggregate(problems))
        await self.backend.admission.validate(admission)
        while True:
            current = await self.require(request)
            with contextlib.suppress(writing.Overtaken):
                await self.commit(request, self._bound(request, current.object, binding), current)
                return Single(errors.status(status="Success", code=201), 201)

    def _bound(self, request: Request, pod: Object, binding: Object) -> Object:
        if meta.uid(binding) not in ("", meta.uid(pod)):
            raise writing.uid_mismatch(request, meta.uid(binding), meta.uid(pod))
        current = pod["metadata"]["resourceVersion"]
        if (wanted := binding["metadata"].get("resourceVersion", current)) != current:
            raise writing.failed_precondition(request, "ResourceVersion", wanted, current)
        if obstacle := _obstacle(pod):
            subject = dataclasses.replace(request.resource, plural="pods/binding")
            raise Conflict.of(subject, request.name, f"pod {request.name} {obstacle}")
        scheduled: Condition = {"type": "PodScheduled", "status": "True", "lastProbeTime": None}
        status = dict(pod["status"])
        status["conditions"] = conditions.updated(conditions.of(pod), scheduled, self.backend.clock.timestamp())
        annotated = meta.with_metadata(pod, annotations=meta.annotations(pod) | meta.annotations(binding) or None)
        return annotated | {"spec": pod["spec"] | {"nodeName": binding["target"]["name"]}, "status": status}


def _validate_target(target: Object) -> field.Errors:
    if target.get("kind", "Node") != "Node":
        yield field.not_supported("target.kind", target["kind"], ["Node", "<empty>"])
    if "name" not in target:
        yield field.required("target.name")


def _obstacle(pod: Object) -> str | None:
    if meta.is_deleting(pod):
        return "is being deleted, cannot be assigned to a host"
    if pods.node_name(pod):
        return f"is already assigned to node {field.quote(pods.node_name(pod))}"
    return "has non-empty .spec.schedulingGates" if pod["spec"].get("schedulingGates") else None


HANDLER = Binding
