"""Delete the pods that no kubelet will ever finish off, and the oldest of too many finished ones.

It also takes back a DisruptionTarget condition that no deletion has followed. Upstream's disruption controller does
that, but ours starts only with the first budget.
"""

from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.domain import placement, pods
from fakecp.gocompat import times
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

MAX_FINISHED_PODS = 12_500
QUARANTINE_SECONDS = 40
"""How long a node may be missing: it may be about to register again."""
OUT_OF_SERVICE_TAINT = "node.kubernetes.io/out-of-service"
DISRUPTION, STALE_DISRUPTION_SECONDS = "DisruptionTarget", 120
NODE_GONE: Condition = {
    "type": DISRUPTION,
    "status": "True",
    "reason": "DeletionByPodGC",
    "message": "PodGC: node no longer exists",
}


class PodCollector(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._nodes: set[str] = set()
        self._out_of_service: set[str] = set()
        self._finished: dict[ObjectKey, None] = {}
        self._stranded_since: dict[ObjectKey, float] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NODES, self._node_changed)
        yield Watch(PODS, self._pod_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        name = meta.name(new or old or {})
        (self._nodes.add if new else self._nodes.discard)(name)
        out_of_service = new is not None and _is_out_of_service(new)
        (self._out_of_service.add if out_of_service else self._out_of_service.discard)(name)
        if new is None or out_of_service or (old is None and self._stranded_since):
            return [meta.key(pod) for pod in self.client.indexed(PODS, cache.by_node, name)]
        return ()

    def _pod_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if new is None:
            self._finished.pop(key := meta.key(old or {}), None)
            self._stranded_since.pop(key, None)
            return
        node = pods.node_name(new)
        if (node and node not in self._nodes) or (meta.is_deleting(new) and (not node or node in self._out_of_service)):
            yield meta.key(new)
        if _awaits_disruption(new):
            yield meta.key(new)
        elif pods.is_finished(new):
            self._finished[meta.key(new)] = None
            if len(self._finished) > MAX_FINISHED_PODS:
                del self._finished[oldest := next(iter(self._finished))]
                yield oldest

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        pod = self.client.find(PODS, key)
        if pod is None:
            return None
        node = pods.node_name(pod)
        if node and node not in self._nodes:
            due = self._stranded_since.setdefault(key, self.clock.now()) + QUARANTINE_SECONDS
            if self.clock.now() < due:
                return Requeue(at=due)
            await self._force_out(pod, f"Its node {node} no longer exists.", NODE_GONE)
            return None
        self._stranded_since.pop(key, None)
        if meta.is_deleting(pod) and not node:
            await self._force_out(pod, "It was deleted before it had a node.")
        elif meta.is_deleting(pod) and node in self._out_of_service:
            await self._force_out(pod, f"Its node {node} is out of service.")
        elif pods.is_finished(pod) and key not in self._finished:
            await self._force_out(pod, f"It was the oldest of more than {MAX_FINISHED_PODS} finished pods.")
        elif _awaits_disruption(pod):
            since = conditions.named(pod, DISRUPTION).get("lastTransitionTime")
            if since and self.clock.now() < (due := times.parse_timestamp(since) + STALE_DISRUPTION_SECONDS):
                return Requeue(at=due)
            await self._report(pod, {}, {"type": DISRUPTION, "status": "False"})
        return None

    async def _report(self, pod: Object, status: Object, condition: Condition | None) -> None:
        if condition:
            observed: Condition = {**condition, "observedGeneration": meta.of(pod).get("generation", 0)}
            status = status | {"conditions": conditions.updated(conditions.of(pod), observed, self.clock.timestamp())}
        version = {"resourceVersion": pod["metadata"]["resourceVersion"]}
        await self.client.patch(PODS, meta.key(pod), {"metadata": version, "status": status}, subresource="status")

    async def _force_out(self, pod: Object, why: str, condition: Condition | None = None) -> None:
        if not pods.is_finished(pod):
            await self._report(pod, {"phase": "Failed"}, condition)
        if pod["metadata"].get("deletionGracePeriodSeconds") != 0:
            await self.client.delete(PODS, meta.key(pod), uid=meta.uid(pod), grace_seconds=0)
            self.journal.record("pod-garbage-collector", "deleted", pod, why, cause="pod-gc")


def _awaits_disruption(pod: Object) -> bool:
    mark = conditions.find(conditions.of(pod), DISRUPTION)
    if mark is None:
        return False
    return mark["status"] == "True" and mark.get("reason") != "TerminationByKubelet" and pods.is_active(pod)


def _is_out_of_service(node: Object) -> bool:
    tainted = any(taint["key"] == OUT_OF_SERVICE_TAINT for taint in placement.taints(node))
    return tainted and not conditions.is_true(node, "Ready")
