import functools
from collections import Counter
from collections.abc import Iterable

from fakecp.api import cache, conditions, meta, placement, pods, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.runtime.controller import Controller, Watch

CORDON = {"key": placement.UNSCHEDULABLE_TAINT, "effect": "NoSchedule"}


class Scheduler(Controller[ObjectKey]):
    """Bind each pod to the node, among those it fits, with the fewest of its siblings and then the fewest pods."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(PODS, self._after_pod_change)
        yield Watch(NODES, lambda old, new: self._waiting())

    def _after_pod_change(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if new and not pods.node_name(new):
            return [meta.key(new)] if old is None or old["spec"] != new["spec"] else []
        return self._waiting() if new is None or pods.is_finished(new) else []

    def _waiting(self) -> Iterable[ObjectKey]:
        return map(meta.key, self.client.indexed(PODS, cache.by_node, ""))

    async def reconcile(self, key: ObjectKey) -> None:
        pod = self.client.find(PODS, key)
        if pod is None or pods.node_name(pod) or not pods.is_active(pod) or pod["spec"].get("schedulingGates"):
            return
        if pod["spec"]["schedulerName"] != "default-scheduler":
            return
        refusals = {meta.name(node): self._refusals(pod, node) for node in self.client.list(NODES)}
        fitting = [name for name, reasons in refusals.items() if not reasons]
        if not fitting:
            await self._report_unschedulable(pod, refusals)
            return
        chosen = min(fitting, key=functools.partial(self._crowding, pod))
        metadata = {"namespace": key.namespace, "name": key.name, "uid": meta.uid(pod)}
        await self.client.create(PODS, {"metadata": metadata, "target": {"kind": "Node", "name": chosen}}, "binding")
        await self.events.normal(pod, "Scheduled", f"Successfully assigned {key} to {chosen}")

    def _residents(self, node_name: str) -> list[Object]:
        return [pod for pod in self.client.indexed(PODS, cache.by_node, node_name) if not pods.is_finished(pod)]

    def _refusals(self, pod: Object, node: Object) -> list[str]:
        if node["spec"].get("unschedulable") and not placement.tolerates(pod, CORDON):
            return ["node(s) were unschedulable"]
        if taint := placement.untolerated_taint(pod, node):
            return [f"node(s) had untolerated taint {{{taint['key']}: {taint.get('value', '')}}}"]
        if not placement.selects_node(pod, node):
            return ["node(s) didn't match Pod's node affinity/selector"]
        residents = self._residents(meta.name(node))
        used = functools.reduce(pods.add, map(pods.effective, residents), {"pods": len(residents)})
        allocatable = quantity.amounts(node["status"].get("allocatable"))
        short = placement.insufficient({"pods": 1} | pods.effective(pod), used, allocatable)
        return ["Too many pods" if name == "pods" else f"Insufficient {name}" for name in short]

    def _crowding(self, pod: Object, node_name: str) -> tuple[int, int]:
        residents = self._residents(node_name)
        return sum(meta.owners(other) == meta.owners(pod) for other in residents), len(residents)

    async def _report_unschedulable(self, pod: Object, refusals: dict[str, list[str]]) -> None:
        counts = Counter(reason for reasons in refusals.values() for reason in reasons)
        summary = ", ".join(sorted(f"{count} {reason}" for reason, count in counts.items()))
        message = (
            f"0/{len(refusals)} nodes are available: {summary}." if refusals else "no nodes available to schedule pods"
        )
        condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
        updated = conditions.updated(conditions.of(pod), condition | {"lastProbeTime": None}, self.clock.timestamp())
        if updated != conditions.of(pod):
            await self.client.update(PODS, pod | {"status": pod["status"] | {"conditions": updated}}, "status")
            await self.events.warning(pod, "FailedScheduling", message)
