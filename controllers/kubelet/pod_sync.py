"""Bring one pod up to date: admit it, move its containers on, report, and let it go."""

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS
from fakecp.controllers.kubelet import admission, claims, lifecycle, pod_status, processes, resize
from fakecp.controllers.kubelet.fleet import Fleet
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import Ending, PodState
from fakecp.controllers.kubelet.sources import Sources
from fakecp.domain import pods
from fakecp.sdk.controller import Context

PREEMPTED = "Preempted in order to admit critical pod"


class PodSync:
    def __init__(self, context: Context, fleet: Fleet) -> None:
        self._context, self._client, self._fleet = context, context.client, fleet
        self._clock, self._journal = context.environment.clock, context.environment.journal
        self._final: dict[ObjectKey, Object] = {}
        """The statuses that are being written, and after which their pods have nothing left to do."""

    def is_echo(self, old: Object | None, new: Object) -> bool:
        """Whether a change is only such a status arriving. A second look would cost a third of the first."""
        final = self._final.get(meta.key(new))
        return final is not None and old is not None and new["status"] == final != old["status"]

    async def run(self, pod: Object, node: NodeState) -> float | None:
        """Returns when to look again."""
        state, wake = self._fleet.pod(pod), None
        if pods.is_finished(pod):
            state.finished = True
            state.release()
        elif state.admitted or await self._admit(state, node):
            wake = await self._step(state, node)
        await self._fleet.record(state.pod, node.name, state.notes)
        if state.finished:
            self._fleet.vacate(state)
            # Later looks find the grace period at 0, and only finalizers holding the pod.
            if meta.is_deleting(pod) and pod["metadata"].get("deletionGracePeriodSeconds"):
                await self._client.delete(PODS, state.key, uid=state.uid, grace_seconds=0)
        return wake

    async def _admit(self, state: PodState, node: NodeState) -> bool:
        verdict = [] if meta.is_deleting(state.pod) else admission.judge(state, node)
        if isinstance(verdict, admission.Rejection):
            await self._report(state, pod_status.rejected(state, *verdict))
            state.finished = True
            state.note(*verdict, warning=True)
            summary = f"{node.name} rejected the pod: {verdict.text.strip()}"
            self._journal.record("kubelet", "rejected", state.pod, summary, node=node.name, reason=verdict.reason)
            return False
        for victim in verdict:
            self._preempt(victim, state.key)
        state.admitted, state.started_at = True, self._clock.now()
        return True

    def _preempt(self, victim: PodState, critical: ObjectKey) -> None:
        deadline = self._clock.now() + lifecycle.grace_period(victim)
        victim.ending = Ending(deadline, "Preempting", PREEMPTED, disruption=True)
        victim.note("Preempting", PREEMPTED, warning=True)
        self._journal.record("kubelet", "preempted", victim.pod, f"It made room for the critical pod {critical}.")
        self._context.worker.enqueue(victim.key)

    async def _step(self, state: PodState, node: NodeState) -> float | None:
        self._fleet.house(state, node)
        look = Look(state, self._clock.now(), self._context.environment.real_delays)
        if state.ending is None and not state.is_foreign:
            resize.attempt(look, node)
        # A copy of a cluster seldom holds its Secrets, so the nodes of one do not wait for them.
        sources = Sources(self._client, state, lenient=not node.has_own_runtime)
        lifecycle.Step(look, node, sources, self._fleet.pod_addresses.take).take()
        self._fleet.waiting.pop(state.key, None)
        if state.missing:
            self._fleet.waiting[state.key] = state
        for action, sentence in look.findings:
            self._journal.record("kubelet", action, state.pod, sentence, node=node.name)
        if state.ending or not state.is_foreign:
            status = pod_status.derive(state, node.address, self._clock.timestamp())
            if look.wake is None and _simply_runs(state):
                self._final[state.key] = status
            try:
                await self._report(state, status)
            finally:
                self._final.pop(state.key, None)
            processes.launch(self._context, state)
        if state.claims and state.has_sandbox and not state.ending:
            await claims.grow_file_systems(self._context, state, node)
        return look.wake

    async def _report(self, state: PodState, status: Object) -> None:
        pod = state.pod
        if state.spent:
            kept = {key: text for key, text in meta.annotations(pod).items() if key not in state.spent}
            pod = meta.with_metadata(pod, annotations=kept)
        if state.spent or status != pod["status"]:
            state.follow(await self._client.update(PODS, pod | {"status": status}, "status"))
            state.spent.clear()


def _simply_runs(state: PodState) -> bool:
    is_plain = not (state.ending or state.script.values or state.claims or state.resize_condition or state.spent)
    return is_plain and all(each.ready and not each.program for each in state.containers.values())
