"""Notice silent nodes, and keep each node's taints in step with its conditions."""

import math
from collections.abc import Hashable, Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import LEASES, NODES, PODS
from fakecp.controllers.core import zones
from fakecp.controllers.core.reconciling import soonest, with_spec, write_status
from fakecp.domain import placement, pods
from fakecp.gocompat import times
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

ALL_ZONES = ""
"""The key of the pass over all nodes. The others are names."""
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
        self._is_rationing = False
        self._tainted_at: dict[zones.Zone, float] = {}
        self._spared: dict[str, str] = {}

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NODES, self._after_node)
        yield Watch(LEASES, lambda old, new: self._heard.keys() & {meta.name(new)} if new else ())

    def _after_node(self, old: Object | None, new: Object | None) -> Iterable[str]:
        yield meta.name(new or old or {})
        if (self._is_rationing or (new and _evicting_taint(new))) and _standing(old) != _standing(new):
            yield ALL_ZONES

    async def reconcile(self, key: str) -> Requeue | None:
        if key == ALL_ZONES:
            return await self._ration_evictions()
        node = self.client.find(NODES, ObjectKey("", key))
        if node is None:
            self._heard.pop(key, None)
            return None
        silent_at = self._silent_at(node)
        if silent_at is not None and silent_at <= self.clock.now():
            # The pods of a node whose kubelet itself says that it is not ready stay as they are.
            if conditions.is_true(node, "Ready"):
                await self._mark_pods_not_ready(node)
            node, silent_at = await self._mark_unknown(node), None
        await self._update_taints(node, evicting=_is_evicting(node))
        return soonest([silent_at])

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

    async def _update_taints(self, node: Object, *, evicting: bool) -> None:
        current, wanted = placement.taints(node), _repelling(node)
        present = {(taint["key"], taint["effect"]) for taint in current}
        if evicting and (key := _evicting_taint(node)):
            wanted.append((key, "NoExecute"))
        unwanted, now = MANAGED.difference(wanted), self.clock.timestamp()
        taints = [taint for taint in current if (taint["key"], taint["effect"]) not in unwanted]
        taints += ({"key": key, "effect": how, "timeAdded": now} for key, how in wanted if (key, how) not in present)
        if taints != current:
            await self.client.update(NODES, with_spec(node, taints=taints))

    async def _ration_evictions(self) -> Requeue | None:
        """Give out the NoExecute taints, longest wait first, as fast as each zone allows."""
        nodes, now = self.client.list(NODES), self.clock.now()
        paces, unready = zones.paces(nodes), sorted(filter(_evicting_taint, nodes), key=_unready_since)
        self._is_rationing = bool(unready)
        told, self._spared = self._spared, {}
        deadlines: list[float | None] = []
        for node in unready:
            zone = zones.of(node)
            if (pace := paces[zone]) is zones.ALL_DOWN:
                await self._update_taints(node, evicting=False)
            elif _is_evicting(node):
                continue
            if pace.seconds is None:
                self._spare(node, pace.why, told)
                continue
            due = max(_unready_since(node) + CHECK_SECONDS, self._tainted_at.get(zone, -math.inf) + pace.seconds)
            if due > now:
                deadlines.append(due)
            else:
                await self._update_taints(node, evicting=True)
                self._tainted_at[zone] = now
        return soonest(deadlines)

    def _spare(self, node: Object, why: str, told: dict[str, str]) -> None:
        self._spared[meta.name(node)] = why
        if told.get(meta.name(node)) != why:
            self.journal.record("node-controller", "spared", node, f"Its pods are not evicted, because {why}.")


def _standing(node: Object | None) -> object:
    """All that the rationing looks at, so that a heartbeat does not cause a pass."""
    return node and (meta.labels(node), conditions.is_true(node, "Ready"), _evicting_taint(node), _is_evicting(node))


def _evicting_taint(node: Object) -> str | None:
    return EVICTING.get(meta.dig(conditions.find(conditions.of(node), "Ready"), "status"))


def _is_evicting(node: Object) -> bool:
    return any(each["effect"] == "NoExecute" and each["key"] in EVICTING.values() for each in placement.taints(node))


def _unready_since(node: Object) -> float:
    since = conditions.named(node, "Ready").get("lastTransitionTime")
    return times.parse_timestamp(since or node["metadata"]["creationTimestamp"])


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
