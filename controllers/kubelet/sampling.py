"""A node's usage: its pods', and the system's own as the node's annotations give it."""

from typing import NamedTuple

from fakecp.controllers.kubelet import script, thresholds, usage
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pressure import Level


class Sample(NamedTuple):
    cpu: int
    pods_cpu: int
    levels: dict[str, Level]
    """By eviction signal."""


def take(node: NodeState) -> Sample:
    def system(name: str) -> int:
        return int(node.script.get(f"{name}-usage", default=0))

    config, memory = node.config, node.capacity_amounts["memory"]
    used = usage.total(pod.use for pod in node.pods.values())
    beside_images = used.logs + system("ephemeral-storage") + sum(p.local_volume_bytes for p in node.pods.values())
    with_images, image_inodes = used.layer + system("imagefs"), used.inodes + system("imagefs-inode")
    if config.imagefs_capacity:
        nodefs, imagefs = Level(node.disk, beside_images), Level(script.amount(config.imagefs_capacity), with_images)
        node_inodes, imagefs_inodes = Level(config.inodes, system("inode")), Level(config.inodes, image_inodes)
    else:
        nodefs = imagefs = Level(node.disk, beside_images + with_images)
        node_inodes = imagefs_inodes = Level(config.inodes, system("inode") + image_inodes)
    levels = {
        thresholds.MEMORY: Level(memory, used.memory + system("memory")),
        thresholds.ALLOCATABLE_MEMORY: Level(max(memory - config.reserved("memory"), 0), used.memory),
        "nodefs.available": nodefs,
        "nodefs.inodesFree": node_inodes,
        "imagefs.available": imagefs,
        "imagefs.inodesFree": imagefs_inodes,
        "pid.available": Level(config.max_pids, used.pids + system("pid")),
    }
    return Sample(used.cpu + system("cpu"), used.cpu, levels)
