from collections.abc import Iterable

from fakecp.api import conditions, placement
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NODES
from fakecp.controllers.runtime.controller import Controller, Watch, itself

TAINTS = {
    ("Ready", "False"): placement.NOT_READY_TAINT,
    ("Ready", "Unknown"): placement.UNREACHABLE_TAINT,
    ("MemoryPressure", "True"): placement.MEMORY_PRESSURE_TAINT,
    ("DiskPressure", "True"): "node.kubernetes.io/disk-pressure",
    ("PIDPressure", "True"): "node.kubernetes.io/pid-pressure",
    ("NetworkUnavailable", "True"): "node.kubernetes.io/network-unavailable",
}
MANAGED = {*TAINTS.values(), placement.UNSCHEDULABLE_TAINT}


class NodeLifecycle(Controller[ObjectKey]):
    """Keep a node's NoSchedule taints in step with its conditions."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NODES, itself)

    async def reconcile(self, key: ObjectKey) -> None:
        node = self.client.find(NODES, key)
        if node is None:
            return
        wanted = {TAINTS[state] for c in conditions.of(node) if (state := (c["type"], c["status"])) in TAINTS}
        if node["spec"].get("unschedulable"):
            wanted.add(placement.UNSCHEDULABLE_TAINT)
        current = placement.taints(node)
        kept = [t for t in current if t["effect"] != "NoSchedule" or t["key"] not in MANAGED - wanted]
        missing = wanted - {taint["key"] for taint in kept if taint["effect"] == "NoSchedule"}
        added = [{"key": key, "effect": "NoSchedule", "timeAdded": self.clock.timestamp()} for key in sorted(missing)]
        if kept + added != current:
            await self.client.update(NODES, node | {"spec": node["spec"] | {"taints": kept + added}})
