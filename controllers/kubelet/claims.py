"""What a kubelet tells the cluster about the claims that its pods use."""

from collections.abc import Iterator

from fakecp.api import conditions, meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.volumes import csi
from fakecp.sdk.controller import Context
from fakecp.sdk.protocols import Reader


def in_use(reader: Reader, node: NodeState) -> list[str]:
    """For the node's status. What is listed there is not detached."""
    used = (volume for state in node.pods.values() if state.claims for _, volume in _bound(reader, state))
    return sorted({csi.unique_name(volume) for volume in used if csi.needs_attaching(reader, volume)})


async def grow_file_systems(context: Context, state: PodState, node: NodeState) -> None:
    """The second half of an expansion, which takes a pod that has the volume mounted."""
    for claim, volume in _bound(context.client, state):
        if csi.awaits_node(claim):
            others = [each for each in conditions.of(claim) if each["type"] != csi.AWAITS_NODE]
            status = {"capacity": volume["spec"]["capacity"], "conditions": others, "allocatedResourceStatuses": None}
            await context.client.patch(CLAIMS, meta.key(claim), {"status": status}, subresource="status")
            message = f"MountVolume.NodeExpandVolume succeeded for volume {quote(meta.name(volume))} {node.name}"
            state.note("FileSystemResizeSuccessful", message)
            await context.events.on_host(node.name).normal(claim, "FileSystemResizeSuccessful", message)


def _bound(reader: Reader, state: PodState) -> Iterator[tuple[Object, Object]]:
    for name in (volume["name"] for volume in state.used_volumes()):
        claim = reader.find(CLAIMS, state.claims[name]) if name in state.claims else None
        if claim and (volume := reader.find(VOLUMES, ObjectKey("", claim["spec"].get("volumeName", "")))):
            yield claim, volume
