"""Bring one node up to date: measure it, report its status, and evict what has to go."""

from fakecp.api.resources import NODES
from fakecp.controllers.kubelet import claims, eviction, lifecycle, node_status, sampling, script
from fakecp.controllers.kubelet.fleet import Fleet
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import Ending, Note, PodState
from fakecp.controllers.kubelet.pressure import PASS_SECONDS, Level
from fakecp.controllers.kubelet.thresholds import SIGNALS, Threshold
from fakecp.domain import pods
from fakecp.sdk.controller import Context

LEAST_GRACE_SECONDS, CLEAN_UP_SECONDS = 1, 30


class NodeSync:
    def __init__(self, context: Context, fleet: Fleet) -> None:
        self._context, self._client, self._fleet = context, context.client, fleet
        self._clock, self._journal = context.environment.clock, context.environment.journal

    async def run(self, node: NodeState) -> float | None:
        """Returns when to look again."""
        now, sample = self._clock.now(), sampling.take(node)
        node.cpu.set(sample.cpu, now)
        node.pods_cpu.set(sample.pods_cpu, now)
        for state in node.pods.values():
            if state.resize_condition:
                self._context.worker.enqueue(state.key)
        if not node.is_foreign:
            transition = script.duration(node.config.eviction_pressure_transition_period)
            node.pressure.observe(node.thresholds, sample.levels, transition, now)
            await self._report(node, now)
            if self._fleet.runs_pods(node.node):
                self._evict(node, sample.levels, now)
        node.is_reported = True
        await self._fleet.record(node.node, node.name, node.notes)
        moments = [node.pressure.next_change(now), *(at + PASS_SECONDS for at in node.over_limit_since.values())]
        moments.append(node.evicting[1] if node.evicting else None)
        return min((at for at in moments if at is not None and at > now), default=None)

    async def _report(self, node: NodeState, now: float) -> None:
        before, volumes = node.node, claims.in_use(self._client, node)
        status = node_status.derive(node, now, self._context.environment.version, volumes)
        if (wanted := node_status.registered(node) | {"status": status}) != before:
            node.follow(await self._client.update(NODES, wanted, "status"))
            for reason in node_status.changes(before, status):
                node.notes.append(Note(False, reason, f"Node {node.name} status is now: {reason}"))

    def _evict(self, node: NodeState, levels: dict[str, Level], now: float) -> None:
        """One pod at a time, unless several are over limits of their own."""
        if node.evicting and (node.pods.get(node.evicting[0].key) is not node.evicting[0] or node.evicting[1] <= now):
            node.evicting = None
        candidates = [each for each in node.pods.values() if not (each.ending and each.ending.reason)]
        self._enforce_storage_limits(node, candidates, now)
        if not node.evicting and (threshold := node.pressure.due(now)):
            self._relieve(node, candidates, threshold, levels[threshold.signal], now)

    def _enforce_storage_limits(self, node: NodeState, candidates: list[PodState], now: float) -> None:
        known, node.over_limit_since = node.over_limit_since, {}
        for state in candidates:
            message = eviction.storage_violation(state, separate_imagefs=bool(node.config.imagefs_capacity))
            if message is None or pods.is_critical(state.pod):
                continue
            if now < (since := known.get(state.uid, now)) + PASS_SECONDS:
                node.over_limit_since[state.uid] = since
                continue
            self._end(
                node, state, Ending(now + LEAST_GRACE_SECONDS, "Evicted", message), Note(True, "Evicted", message)
            )
            self._journal.record("kubelet", "evicted", state.pod, message.strip(), node=node.name)

    def _relieve(
        self, node: NodeState, candidates: list[PodState], threshold: Threshold, level: Level, now: float
    ) -> None:
        signal, separate = threshold.signal, bool(node.config.imagefs_capacity)
        node.notes.append(Note(True, "EvictionThresholdMet", f"Attempting to reclaim {SIGNALS[signal].resource}"))
        ranking = eviction.ranked(candidates, signal, separate_imagefs=separate)
        victim = next((each for each in ranking if not pods.is_critical(each.pod)), None)
        if victim is None:
            return
        message, annotations = eviction.explain(victim, threshold, level)
        grace = min(node.config.eviction_max_pod_grace_period, lifecycle.grace_period(victim)) if threshold.soft else 0
        ending = Ending(now + max(grace, LEAST_GRACE_SECONDS), "Evicted", message, True)
        self._end(node, victim, ending, Note(True, "Evicted", message, annotations=annotations))
        order = eviction.for_journal(ranking, signal, separate_imagefs=separate)
        details = {"node": node.name, "signal": signal, "ranking": order}
        self._journal.record("kubelet", "evicted", victim.pod, message.strip(), **details)

    def _end(self, node: NodeState, state: PodState, ending: Ending, note: Note) -> None:
        state.ending, node.evicting = ending, (state, self._clock.now() + CLEAN_UP_SECONDS)
        state.notes.append(note)
        self._context.worker.enqueue(state.key)
