"""ImageLocality: prefer the nodes that have a pod's large images."""

from collections.abc import Sequence

from fakecp.api.meta import Object
from fakecp.controllers.scheduler.node_fit import MAX_SCORE
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo
from fakecp.domain import pods

NEGLIGIBLE_BYTES, AMPLE_BYTES_PER_CONTAINER = 23 * 2**20, 1000 * 2**20


def scores(pod: Object, nodes: Sequence[NodeInfo], state: ClusterState) -> list[int]:
    """An image counts by the share of nodes that have it, or every pod would crowd onto the first of them."""
    names = [_tagged(container["image"]) for _, container in pods.containers(pod)]
    most = AMPLE_BYTES_PER_CONTAINER * len(names)
    sizes = (
        sum(node.images.get(name, 0) * state.image_holders[name] // len(state.nodes) for name in names)
        for node in nodes
    )
    return [MAX_SCORE * max(min(size, most) - NEGLIGIBLE_BYTES, 0) // (most - NEGLIGIBLE_BYTES) for size in sizes]


def _tagged(image: str) -> str:
    return image if image.rfind(":") > image.rfind("/") else f"{image}:latest"
