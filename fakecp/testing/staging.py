"""What the kubelet has to be told, for a test to stage load and failures."""

from collections.abc import Mapping

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.domain import workers
from fakecp.testing.connection import ClusterError, Connection, ControlMissing
from fakecp.testing.objects import Objects

PREFIX = "fakecp.test/"


def require_kubelet(connection: Connection, objects: Objects) -> None:
    """On a real cluster, only the nodes that `fakecp controllers` serves can be steered."""
    if not connection.steerable and not any(
        f"{PREFIX}kubelet" in meta.annotations(each) for each in objects.list("nodes", None)
    ):
        raise ControlMissing(f"no node of {connection.server} is served by fakecp's kubelet")


def node(name: str, capacity: Mapping[str, str], labels: Mapping[str, str]) -> Object:
    return workers.node(name, capacity, {workers.WORKER_ROLE: "", **labels}, {f"{PREFIX}kubelet": "on"})


def annotations(target: Object, container: str, settings: Mapping[str, str]) -> dict[str, str]:
    if target["kind"] not in ("Pod", "Node"):
        raise ClusterError(f"the kubelet is steered on a pod or a node, not on a {target['kind']}")
    groups = ("initContainers", "containers", "ephemeralContainers")
    known = [each["name"] for group in groups for each in target["spec"].get(group, ())]
    if container not in ("", *known):
        raise ClusterError(f"{meta.name(target)} has no container {container!r}; it has: {', '.join(known)}")
    return {".".join(filter(None, (PREFIX + name, container))): value for name, value in settings.items()}
