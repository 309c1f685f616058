"""The nodes that a cluster starts with."""

from collections.abc import Iterator

from fakecp.api import quantity
from fakecp.api.meta import Object
from fakecp.cluster.config import Config, NodePool
from fakecp.cluster.presets import Preset
from fakecp.domain import workers
from fakecp.domain.workers import CAPACITY, ROLE, WORKER_ROLE

MANAGEMENT_CORES = "management.workload.openshift.io/cores"


def objects(config: Config, preset: Preset) -> Iterator[Object]:
    roles = ("control-plane", preset.control_plane_role, *(["worker"] if preset.single_node else []))
    control_plane = NodePool(
        "master",
        preset.control_plane_nodes,
        labels={ROLE + role: "" for role in roles},
        taints=[] if preset.single_node else [{"key": ROLE + preset.control_plane_role, "effect": "NoSchedule"}],
    )
    # A dump brings its own nodes.
    count = config.nodes if config.nodes is not None else 0 if config.load else preset.workers
    worker_pool = NodePool("worker", count, labels={WORKER_ROLE: ""})
    for pool in (*([] if config.load else [control_plane]), worker_pool, *config.node_pools):
        for index in range(pool.count):
            yield _node(f"{pool.name}-{index}", pool, partitioned=preset.single_node)


def _node(name: str, pool: NodePool, *, partitioned: bool) -> Object:
    capacity = CAPACITY | {resource: str(amount) for resource, amount in pool.capacity.items()}
    if partitioned:
        capacity.setdefault(MANAGEMENT_CORES, str(quantity.parse(capacity["cpu"]).milli))
    return workers.node(name, capacity, pool.labels, pool.annotations) | {"spec": {"taints": pool.taints}}
