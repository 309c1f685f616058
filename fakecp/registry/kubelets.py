"""What the handlers that turn to a kubelet share."""

from fakecp.api import meta
from fakecp.api.errors import BadRequest, NotFound, ServiceUnavailable
from fakecp.api.meta import Object
from fakecp.registry.handler import Backend
from fakecp.registry.request import Request
from fakecp.sdk.admission import Operation
from fakecp.sdk.protocols import NodeAgent


def agent(backend: Backend) -> NodeAgent:
    if (found := backend.node_agent()) is None:
        raise ServiceUnavailable("no kubelet runs in this cluster: see --controllers")
    return found


def agent_of(backend: Backend, request: Request, pod: Object) -> NodeAgent:
    if not (node := pod["spec"].get("nodeName")):
        raise BadRequest(f"pod {request.name} does not have a host assigned")
    if backend.store.collection("nodes").get(meta.ObjectKey("", node)) is None:
        # Upstream gives the node's name with the pod's resource.
        raise NotFound.of(request.resource, node)
    return agent(backend)


async def admit_connection(backend: Backend, request: Request, kind: str, options: Object) -> None:
    admission = request.for_admission(Operation.CONNECT, {"kind": kind, "apiVersion": "v1"} | options, {})
    await backend.admission.mutate(admission)
    await backend.admission.validate(admission)


def chosen_container(pod: Object, asked: str) -> str:
    groups = ("initContainers", "containers", "ephemeralContainers")
    everyone: list[str] = [container["name"] for group in groups for container in pod["spec"].get(group, ())]
    if asked and asked not in everyone:
        raise BadRequest(f"container {asked} is not valid for pod {meta.name(pod)}")
    if not asked and len(pod["spec"]["containers"]) > 1:
        choice = f"choose one of: [{' '.join(everyone)}]"
        raise BadRequest(f"a container name must be specified for pod {meta.name(pod)}, {choice}")
    return asked or str(pod["spec"]["containers"][0]["name"])
