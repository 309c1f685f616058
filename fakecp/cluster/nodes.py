"""The nodes that a cluster starts with. The kubelet fills in the rest of their status."""

from collections.abc import Iterator

from fakecp.api import quantity
from fakecp.api.meta import Object
from fakecp.cluster.config import Config, NodePool
from fakecp.cluster.presets import Preset

CAPACITY = {"cpu": "4", "memory": "16Gi", "pods": "110", "ephemeral-storage": "100Gi"}
MANAGEMENT_CORES = "management.workload.openshift.io/cores"
ROLE = "node-role.kubernetes.io/"


def objects(config: Config, preset: Preset) -> Iterator[Object]:
    roles = ("control-plane", "master", "worker") if preset.single_node else ("control-plane", "master")
    control_plane = NodePool(
        "master",
        preset.control_plane_nodes,
        labels={ROLE + role: "" for role in roles},
        taints=[] if preset.single_node else [{"key": f"{ROLE}master", "effect": "NoSchedule"}],
    )
    # A dump brings its own nodes.
    count = config.nodes if config.nodes is not None else 0 if config.load else preset.workers
    workers = NodePool("worker", count, labels={f"{ROLE}worker": ""})
    for pool in (*([] if config.load else [control_plane]), workers, *config.node_pools):
        for index in range(pool.count):
            yield _node(f"{pool.name}-{index}", pool, partitioned=preset.single_node)


def _node(name: str, pool: NodePool, *, partitioned: bool) -> Object:
    capacity = CAPACITY | {resource: str(amount) for resource, amount in pool.capacity.items()}
    if partitioned:
        capacity.setdefault(MANAGEMENT_CORES, str(quantity.parse(capacity["cpu"]).milli))
    labels = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": labels | pool.labels, "annotations": pool.annotations},
        "spec": {"taints": pool.taints},
        "status": {"capacity": capacity},
    }
