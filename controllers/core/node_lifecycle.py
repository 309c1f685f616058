"""Notice silent nodes, and keep each node's taints in step with its conditions."""

from collections.abc import Hashable, Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import LEASES, NODES, PODS
from fakecp.controllers.core.reconciling import soonest, with_spec, write_status
from fakecp.domain import placement, pods
from fakecp.gocompat import times
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

KUBELET_SWITCH = "fakecp.test/kubelet"
LEASE_NAMESPACE = "kube-node-lease"
SILENCE_SECONDS, FIRST_SILENCE_SECONDS = 50, 60
CHECK_SECONDS = 5
"""Upstream looks this often, and adds a NoExecute taint on the look after the one that found the condition."""

REPORTED = ("Ready", "MemoryPressure", "DiskPressure", "PIDPressure")
EVICTING = {"False": placement.NOT_READY_TAINT, "Unknown": placement.UNREACHABLE_TAINT}
REPELLING = {
    **{("Ready", status): taint for status, taint in EVICTING.items()},
    ("MemoryPressure", "True"): placement.MEMORY_PRESSURE_TAINT,
    ("DiskPressure", "True"): "node.kubernetes.io/disk-pressure",
    ("PIDPressure", "True"): "node.kubernetes.io/pid-pressure",
    ("NetworkUnavailable", "True"): "node.kubernetes.io/network-unavailable",
}
MANAGED = {
    *((key, "NoSchedule") for key in (*REPELLING.values(), placement.UNSCHEDULABLE_TAINT)),
    *((key, "NoExecute") for key in EVICTING.values()),
}


class NodeLifecycle(Controller[str]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._heard: dict[str, tuple[Hashable, float]] = {}
        """For nodes that no hosted kubelet serves: the latest sign of life, and when it was seen."""
        self._was_ready: set[str] = set()

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NODES, lambda old, new: [meta.name(new or old or {})])
        yield Watch(LEASES, lambda old, new: self._heard.keys() & {meta.name(new)} if new else ())

    async def reconcile(self, key: str) -> Requeue | None:
        node = self.client.find(NODES, ObjectKey("", key))
        if node is None:
            self._heard.pop(key, None)
            self._was_ready.discard(key)
            return None
        silent_at = self._silent_at(node)
        if silent_at is not None and silent_at <= self.clock.now():
            node, silent_at = await self._mark_unknown(node), None
        if conditions.is_true(node, "Ready"):
            self._was_ready.add(key)
        elif key in self._was_ready:
            await self._mark_pods_not_ready(node)
            self._was_ready.discard(key)
        return soonest([silent_at, await self._update_taints(node)])

    def _is_hosted(self, node: Object) -> bool:
        """A hosted kubelet cannot fail unnoticed, and does not renew its Lease while the clock jumps."""
        switch = meta.annotations(node).get(KUBELET_SWITCH, "off" if self.context.environment.foreign else "on")
        return switch != "off" and self.context.manager.node_agent is not None

    def _silent_at(self, node: Object) -> float | None:
        name, ready = meta.name(node), conditions.find(conditions.of(node), "Ready")
        if self._is_hosted(node):
            self._heard.pop(name, None)
            return None
        lease = self.client.find(LEASES, ObjectKey(LEASE_NAMESPACE, name))
        sign = (meta.dig(lease, "spec", "renewTime"), meta.dig(ready, "lastHeartbeatTime"))
        if name not in self._heard or self._heard[name][0] != sign:
            self._heard[name] = (sign, self.clock.now())
        return self._heard[name][1] + (SILENCE_SECONDS if ready else FIRST_SILENCE_SECONDS) + 1

    async def _mark_unknown(self, node: Object) -> Object:
        current = conditions.of(node)
        for name in REPORTED:
            before = conditions.find(current, name)
            if before is None or before["status"] != "Unknown":
                current = conditions.updated(current, _unknown(node, name, before), self.clock.timestamp())
        return await write_status(self.client, NODES, node, node["status"] | {"conditions": current})

    async def _mark_pods_not_ready(self, node: Object) -> None:
        name = meta.name(node)
        for pod in self.client.indexed(PODS, cache.by_node, name):
            if pods.is_ready(pod):
                ready = conditions.named(pod, "Ready")
                changed = conditions.updated(conditions.of(pod), {**ready, "status": "False"}, self.clock.timestamp())
                await write_status(self.client, PODS, pod, pod["status"] | {"conditions": changed})
                await self.events.warning(pod, "NodeNotReady", "Node is not ready")
        await self.events.normal(node, "NodeNotReady", f"Node {name} status is now: NodeNotReady")

    async def _update_taints(self, node: Object) -> float | None:
        """Returns when a NoExecute taint falls due, if that lies ahead."""
        current, wanted, due = placement.taints(node), _repelling(node), None
        present = {(taint["key"], taint["effect"]) for taint in current}
        ready = conditions.find(conditions.of(node), "Ready")
        if ready and ready["status"] in EVICTING:
            since = ready.get("lastTransitionTime") or node["metadata"]["creationTimestamp"]
            due = times.parse_timestamp(since) + CHECK_SECONDS
            if due <= self.clock.now() or any((key, "NoExecute") in present for key in EVICTING.values()):
                wanted, due = [*wanted, (EVICTING[ready["status"]], "NoExecute")], None
        unwanted, now = MANAGED.difference(wanted), self.clock.timestamp()
        taints = [taint for taint in current if (taint["key"], taint["effect"]) not in unwanted]
        taints += ({"key": key, "effect": how, "timeAdded": now} for key, how in wanted if (key, how) not in present)
        if taints != current:
            await self.client.update(NODES, with_spec(node, taints=taints))
        return due


def _repelling(node: Object) -> list[tuple[str, str]]:
    keys = [REPELLING[state] for c in conditions.of(node) if (state := (c["type"], c["status"])) in REPELLING]
    cordon = [placement.UNSCHEDULABLE_TAINT] if node["spec"].get("unschedulable") else []
    return [(key, "NoSchedule") for key in (*keys, *cordon)]


def _unknown(node: Object, name: str, before: Condition | None) -> Condition:
    if before:
        why = "Kubelet stopped posting node status."
        return {**before, "status": "Unknown", "reason": "NodeStatusUnknown", "message": why}
    return {
        "type": name,
        "lastHeartbeatTime": meta.of(node)["creationTimestamp"],
        "status": "Unknown",
        "reason": "NodeStatusNeverUpdated",
        "message": "Kubelet never posted node status.",
    }
