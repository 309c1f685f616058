from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.core.reconciling import write_status
from fakecp.domain import placement, pods
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

EVENT_REASON = "TaintManagerEviction"
DISRUPTION: Condition = {
    "type": "DisruptionTarget",
    "status": "True",
    "reason": "DeletionByTaintManager",
    "message": "Taint manager: deleting due to NoExecute taint",
}


class TaintEviction(Controller[ObjectKey]):
    """Delete a pod once it no longer tolerates the NoExecute taints of its node."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._taints: dict[str, list[Object]] = {}
        self._counting_since: dict[ObjectKey, float] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NODES, self._node_changed)
        yield Watch(PODS, self._pod_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        name = meta.name(new or old or {})
        before = self._taints.pop(name, [])
        if taints := [taint for taint in placement.taints(new) if taint["effect"] == "NoExecute"] if new else []:
            self._taints[name] = taints
        return map(meta.key, self.client.indexed(PODS, cache.by_node, name)) if taints != before else ()

    def _pod_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if old and not new:
            self._counting_since.pop(meta.key(old), None)
        return [meta.key(new)] if new and pods.node_name(new) in self._taints else ()

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        pod = self.client.find(PODS, key)
        if pod is None or meta.is_deleting(pod):
            return None
        limits = {taint["key"]: _tolerated_seconds(pod, taint) for taint in self._taints.get(pods.node_name(pod), ())}
        bounded = [(seconds, taint) for taint, seconds in limits.items() if seconds is not None]
        if not bounded:
            if self._counting_since.pop(key, None) is not None:
                await self.events.normal(pod, EVENT_REASON, f"Cancelling deletion of Pod {key}")
            return None
        seconds, taint = min(bounded)
        due = self._counting_since.setdefault(key, self.clock.now()) + seconds
        if self.clock.now() < due:
            return Requeue(at=due)
        await self._evict(pod, taint, seconds)
        return None

    async def _evict(self, pod: Object, taint: str, seconds: int) -> None:
        marked = conditions.updated(conditions.of(pod), DISRUPTION, self.clock.timestamp())
        await write_status(self.client, PODS, pod, pod["status"] | {"conditions": marked})
        await self.events.normal(pod, EVENT_REASON, f"Marking for deletion Pod {meta.key(pod)}")
        await self.client.delete(PODS, meta.key(pod), uid=meta.uid(pod))
        patience = f"tolerates for only {seconds}s" if seconds > 0 else "does not tolerate"
        summary = f"Its node {pods.node_name(pod)} has the NoExecute taint {taint}, which it {patience}."
        self.journal.record("taint-eviction-controller", "deleted", pod, summary, cause="taint", taint=taint)


def _tolerated_seconds(pod: Object, taint: Object) -> int | None:
    """None is for ever. The first matching toleration counts."""
    matching = (each for each in pod["spec"].get("tolerations", ()) if placement.toleration_matches(each, taint))
    return next((each.get("tolerationSeconds") for each in matching), 0)
