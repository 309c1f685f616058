import contextlib
from collections.abc import Iterable, Iterator

from fakecp.api import conditions, meta, resources
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.scheduler import devices, grouping, node_fit, queue, refusal, volumes
from fakecp.controllers.scheduler.attempt import Attempt, Verdicts
from fakecp.controllers.scheduler.preemption import Candidate, Preemption
from fakecp.controllers.scheduler.refusal import NoNodeCanFit, Refusal, SchedulingError
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo
from fakecp.domain import pods
from fakecp.sdk.controller import Context, Controller, Watch
from fakecp.sdk.protocols import PatchType

ENOUGH_FEASIBLE_NODES = 100
"""Upstream's minimum. Stopping there keeps the cost of a pod the same in a cluster of any size."""
KEPT_SHAPES = 32
JOURNALLED_NODES = 5
PREEMPTED = "PreemptionByScheduler"


class Scheduler(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._state, self._queue = ClusterState(), queue.Queue()
        self._nominated: dict[ObjectKey, Object] = {}
        self._profile = ""
        self._ties = self.context.environment.entropy.stream("scheduler")
        self._verdicts: dict[str, Verdicts] = {}
        self._next_node = 0

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NODES, self._node_changed)
        yield Watch(PODS, self._pod_changed)
        for resource in (*volumes.WATCHED, *devices.WATCHED):
            yield Watch(resource, lambda old, new: self._queue.wake())
        yield Watch(resources.SCHEDULER_CONFIGS, self._config_changed)

    def _config_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if meta.name(new or old or {}) == "cluster":
            self._profile, self._verdicts = meta.dig(new, "spec", "profile") or "", {}
        return ()

    def _node_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if old and new and _node_facts(old) == _node_facts(new):
            return ()
        self._state.set_node(meta.name(new or old or {}), new)
        return self._queue.wake()

    def _pod_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        key = meta.key(new or old or {})
        was_nominated = self._nominated.pop(key, None)
        if new and queue.awaits_scheduling(new):
            if "nominatedNodeName" in new["status"]:
                self._nominated[key] = new
            freed = self._queue.wake() if was_nominated and key not in self._nominated else ()
            return freed if old and _pod_facts(old) == _pod_facts(new) else [*freed, self._queue.push(new)]
        self._queue.drop(key)
        placed = self._state.placed.get(key)
        if new is None or not pods.node_name(new) or pods.is_finished(new):
            self._state.remove(key)
            return self._queue.wake() if placed or was_nominated else ()
        if placed and _pod_facts(placed[0].pod) == _pod_facts(new):
            placed[0].pod = new
            return ()
        self._state.remove(key)
        self._state.add(PodInfo(new), pods.node_name(new))
        return self._queue.wake(for_new_neighbour=placed is None)

    async def reconcile(self, key: ObjectKey) -> None:
        found = self.client.find(PODS, key)
        if found is None or not queue.awaits_scheduling(found):
            return
        if self._queue.is_outranked(found):
            self.context.worker.enqueue(key)
            return
        self._queue.drop(key)
        # Parked from the start, so that a change during one of the writes below wakes it.
        self._queue.park(found)
        if "resourceClaims" in found["spec"] and devices.claims_of(found, self.client) is None:
            return
        # A pod that waits for its volumes has been counted as being on the node that it asked them for.
        _, held = self._state.placed.get(key, (None, None))
        if held:
            self._state.remove(key)
        if not self._state.nodes:
            await self._report_unschedulable(found, "no nodes available to schedule pods", {})
            return
        try:
            await self._place(PodInfo(found), held)
        except NoNodeCanFit as why:
            await self._report_unschedulable(found, why.message(len(self._state.nodes)), {})
        except SchedulingError as error:
            message = f'running "DynamicResources" filter plugin: {error}'
            await self._report_unschedulable(found, message, {}, reason="SchedulerError")
        if held and self._state.placed.get(key, (None, None))[1] is not held:
            for other in self._queue.wake():
                self.context.worker.enqueue(other)

    async def _place(self, pod: PodInfo, held: NodeInfo | None) -> None:
        with self._room_kept_for_nominees(pod) as nominees:
            attempt = Attempt(pod, self._state, self.client, self._verdicts_for(pod), self._profile)
            feasible, refusals = self._filter(pod, attempt, held)
        if nominees and feasible:
            # A nominee may never come, so the pod has to fit without it too.
            attempt = Attempt(pod, self._state, self.client, self._verdicts_for(pod), self._profile)
            refusals |= {node: refused for node in feasible if (refused := attempt.refusal(node))}
            feasible = [node for node in feasible if node not in refusals]
        if feasible:
            node = self._best(pod, attempt, feasible, refusals)
            if attempt.volumes.waiting:
                self._state.add(pod, node.name)
            if attempt.devices:
                await attempt.devices.reserve(node)
            await (attempt.volumes.request(node) if attempt.volumes.waiting else self._bind(pod.pod, node))
            return
        with self._room_kept_for_nominees(pod):
            outcome = self._find_victims(pod, refusals)
        reasons = [reason for node in self._state.nodes for reason in refusals.get(node, node_fit.NOT_NAMED).reasons]
        message = refusal.summary(len(self._state.nodes), reasons)
        if isinstance(outcome, Candidate):
            await self._preempt(pod.pod, outcome)
            await self._report_unschedulable(pod.pod, message, refusals, nominated=outcome.node.name)
        else:
            of_claims = await attempt.devices.give_up_one() if attempt.devices else "no new claims to deallocate"
            message += f" {of_claims}, preemption: {outcome}"
            kept = pod.pod["status"].get("nominatedNodeName") if outcome.startswith("not eligible") else None
            await self._report_unschedulable(pod.pod, message, refusals, nominated=kept)

    @contextlib.contextmanager
    def _room_kept_for_nominees(self, pod: PodInfo) -> Iterator[list[PodInfo]]:
        """A pod that has preempted others counts as being on its node, except to pods that outrank it."""
        nominees = [PodInfo(other) for key, other in self._nominated.items() if key != pod.key]
        nominees = [
            nominee
            for nominee in nominees
            if nominee.priority >= pod.priority and nominee.key not in self._state.placed
        ]
        for nominee in nominees:
            self._state.add(nominee, nominee.pod["status"]["nominatedNodeName"])
        try:
            yield nominees
        finally:
            for nominee in nominees:
                self._state.remove(nominee.key)

    def _best(
        self, pod: PodInfo, attempt: Attempt, feasible: list[NodeInfo], refusals: dict[NodeInfo, Refusal]
    ) -> NodeInfo:
        scores = attempt.scores(feasible)
        best = max(scores)
        node = self._ties.choice([node for node, score in zip(feasible, scores, strict=True) if score == best])
        ranked = sorted(zip(scores, [each.name for each in feasible], strict=True), reverse=True)[:JOURNALLED_NODES]
        summary = f"chose {node.name}, with a score of {best}, among {len(feasible)} nodes that fit"
        details = {"scores": {name: score for score, name in ranked}, "refusals": grouping.counted(refusals)}
        self.journal.record("scheduler", "scheduled", pod.pod, summary, node=node.name, **details)
        return node

    def _verdicts_for(self, pod: PodInfo) -> Verdicts:
        """Replicas get the same verdict from a node until that node changes."""
        deciding = [pod.pod["spec"].get(name) for name in ("tolerations", "nodeSelector", "affinity")]
        shape = repr((pod.requests, pod.scored_requests, pod.ports, deciding))
        if shape not in self._verdicts and len(self._verdicts) >= KEPT_SHAPES:
            self._verdicts.clear()
        return self._verdicts.setdefault(shape, {})

    def _filter(
        self, pod: PodInfo, attempt: Attempt, held: NodeInfo | None
    ) -> tuple[list[NodeInfo], dict[NodeInfo, Refusal]]:
        known, nodes = self._state.by_name, self._state.nodes
        nominated = held or known.get(pod.pod["status"].get("nominatedNodeName", ""))
        if nominated and nominated.node and attempt.refusal(nominated) is None:
            return [nominated], {}
        if (names := node_fit.named_nodes(pod.pod)) is not None:
            nodes = [known[name] for name in sorted(names) if name in known and known[name].node]
        start = self._next_node % max(len(nodes), 1)
        feasible: list[NodeInfo] = []
        refusals: dict[NodeInfo, Refusal] = {}
        for node in nodes[start:] + nodes[:start]:
            if refused := attempt.refusal(node):
                refusals[node] = refused
            else:
                feasible.append(node)
                if len(feasible) == ENOUGH_FEASIBLE_NODES:
                    self._next_node = start + len(feasible) + len(refusals)
                    break
        return feasible, refusals

    def _find_victims(self, pod: PodInfo, refusals: dict[NodeInfo, Refusal]) -> Candidate | str:
        def retry(node: NodeInfo) -> Refusal | None:
            return Attempt(pod, self._state, self.client, {}, self._profile).refusal(node)

        nominated = self._state.by_name.get(pod.pod["status"].get("nominatedNodeName", ""))
        leaving = [
            other for other in (nominated.residents.values() if nominated else ()) if meta.is_deleting(other.pod)
        ]
        helps = nominated in refusals and refusals[nominated].resolvable
        if helps and any(other.priority < pod.priority and _was_preempted(other.pod) for other in leaving):
            return "not eligible due to a terminating pod on the nominated node."
        return Preemption(pod, self._state, self.client.list(resources.POD_DISRUPTION_BUDGETS), retry).search(refusals)

    async def _bind(self, pod: Object, node: NodeInfo) -> None:
        key = meta.key(pod)
        metadata = {"namespace": key.namespace, "name": key.name, "uid": meta.uid(pod)}
        await self.client.create(PODS, {"metadata": metadata, "target": {"kind": "Node", "name": node.name}}, "binding")
        await self.events.action(pod, "Normal", "Scheduled", "Binding", f"Successfully assigned {key} to {node.name}")

    async def _preempt(self, pod: Object, chosen: Candidate) -> None:
        message = f"{queue.SCHEDULER_NAME}: preempting to accommodate a higher priority pod"
        condition: Condition = {"type": "DisruptionTarget", "status": "True", "reason": PREEMPTED, "message": message}
        for victim in chosen.victims:
            if meta.is_deleting(victim.pod):
                continue
            summary = f"made room on {chosen.node.name} for {meta.key(pod)}, whose priority is {pods.priority(pod)}"
            self.journal.record("scheduler", "preempted", victim.pod, summary, node=chosen.node.name)
            await self._set_condition(victim.pod, condition, {})
            await self.client.delete(PODS, victim.key, uid=meta.uid(victim.pod))
            note = f"Preempted by pod {meta.uid(pod)} on node {chosen.node.name}"
            await self.events.action(victim.pod, "Normal", "Preempted", "Preempting", note, related=pod)
        for key, other in list(self._nominated.items()):
            if other["status"]["nominatedNodeName"] == chosen.node.name and pods.priority(other) < pods.priority(pod):
                await self.client.patch(PODS, key, {"status": {"nominatedNodeName": None}}, subresource="status")

    async def _report_unschedulable(
        self,
        pod: Object,
        message: str,
        refusals: dict[NodeInfo, Refusal],
        nominated: str | None = None,
        reason: str = "Unschedulable",
    ) -> None:
        before = conditions.named(pod, "PodScheduled")
        if before.get("message") == message and pod["status"].get("nominatedNodeName") == nominated:
            return
        self.journal.record("scheduler", "unschedulable", pod, message, refused=grouping.named(pod, refusals))
        condition: Condition = {
            "type": "PodScheduled",
            "status": "False",
            "reason": reason,
            "message": message,
        }
        await self._set_condition(pod, condition, {"nominatedNodeName": nominated})
        await self.events.action(pod, "Warning", "FailedScheduling", "Scheduling", message)

    async def _set_condition(self, pod: Object, condition: Condition, more: Object) -> None:
        observed: Condition = {**condition, "observedGeneration": meta.of(pod).get("generation", 0)}
        status = {"conditions": [conditions.stamped(conditions.of(pod), observed, self.clock.timestamp())]} | more
        await self.client.patch(
            PODS, meta.key(pod), {"status": status}, subresource="status", patch_type=PatchType.STRATEGIC
        )


def _node_facts(node: Object) -> tuple[object, ...]:
    return node["spec"], meta.labels(node), node["status"].get("allocatable"), node["status"].get("images")


def _pod_facts(pod: Object) -> tuple[object, ...]:
    resize = conditions.find(conditions.of(pod), "PodResizePending")
    return pod["spec"], meta.labels(pod), meta.is_deleting(pod), resize, pod["status"].get("resourceClaimStatuses")


def _was_preempted(pod: Object) -> bool:
    return conditions.named(pod, "DisruptionTarget").get("reason") == PREEMPTED
