"""DefaultPreemption: find the node where evicting pods of lower priority does the least harm."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.controllers.scheduler import refusal
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo

MAX_CANDIDATES = 100


class Candidate(NamedTuple):
    node: NodeInfo
    victims: list[PodInfo]
    broken_budgets: int


class Preemption:
    def __init__(
        self, pod: PodInfo, state: ClusterState, budgets: Sequence[Object], retry: Callable[[NodeInfo], Refusal | None]
    ) -> None:
        """`retry` filters one node afresh, in the state as it is then."""
        self._pod, self._state, self._budgets, self._retry = pod, state, budgets, retry

    def search(self, refusals: Mapping[NodeInfo, Refusal]) -> Candidate | str:
        """The best candidate, or upstream's account of why there is none."""
        if self._pod.pod["spec"].get("preemptionPolicy") == "Never":
            return "not eligible due to preemptionPolicy=Never."
        candidates: list[Candidate] = []
        reasons: list[str] = []
        for node in self._state.nodes:
            if node not in refusals or not refusals[node].resolvable:
                reasons.append("Preemption is not helpful for scheduling")
            elif isinstance(outcome := self._try(node), Refusal):
                reasons += outcome.reasons
            else:
                candidates.append(outcome)
            if len(candidates) == MAX_CANDIDATES:
                break
        if not candidates:
            return refusal.summary(len(self._state.nodes), reasons)
        # `min` keeps the first of equals, so among those the victims that started last go.
        return min(sorted(candidates, key=_earliest_start, reverse=True), key=_harm)

    def _try(self, node: NodeInfo) -> Candidate | Refusal:
        """Take away every lower pod, then give back as many as the pod can bear, the most important first."""
        lower = [
            other for other in node.residents.values() if other.priority < self._pod.priority and _is_on(other, node)
        ]
        if not lower:
            return Refusal(("No preemption victims found for incoming pod",))
        lower.sort(key=lambda other: (-other.priority, _started(other)))
        with contextlib.ExitStack() as undo:
            for other in lower:
                self._state.remove(other.key)
                undo.callback(self._put_back, other, node)
            if still_refused := self._retry(node):
                return still_refused
            guarded = self._guarded(lower)
            victims = [
                other for other in sorted(lower, key=lambda p: p not in guarded) if not self._spares(other, node)
            ]
            return Candidate(node, victims, sum(victim in guarded for victim in victims))

    def _spares(self, other: PodInfo, node: NodeInfo) -> bool:
        self._state.add(other, node.name)
        if self._retry(node):
            self._state.remove(other.key)
            return False
        return True

    def _put_back(self, other: PodInfo, node: NodeInfo) -> None:
        if other.key not in self._state.placed:
            self._state.add(other, node.name)

    def _guarded(self, pods: Sequence[PodInfo]) -> set[PodInfo]:
        """Those whose eviction would overdraw a disruption budget."""
        guarded: set[PodInfo] = set()
        for budget in self._budgets:
            selector = labels.from_object(budget["spec"].get("selector") or None)
            covered = [p for p in pods if p.key.namespace == meta.namespace(budget) and selector.matches(p.labels)]
            guarded.update(covered[budget["status"].get("disruptionsAllowed", 0) :])
        return guarded


def _is_on(pod: PodInfo, node: NodeInfo) -> bool:
    """As opposed to being only nominated for it."""
    return bool(pod.pod["spec"].get("nodeName") == node.name)


def _started(pod: PodInfo) -> str:
    # One that has not started counts as starting last.
    return str(pod.pod["status"].get("startTime", "~"))


def _highest(candidate: Candidate) -> int:
    return max((victim.priority for victim in candidate.victims), default=-(2**31))


def _earliest_start(candidate: Candidate) -> str:
    return min((_started(victim) for victim in candidate.victims if victim.priority == _highest(candidate)), default="")


def _harm(candidate: Candidate) -> tuple[int, int, int, int]:
    # The offset makes every victim add to the sum, also one of negative priority.
    total = sum(victim.priority + 2**31 for victim in candidate.victims)
    return candidate.broken_budgets, _highest(candidate), total, len(candidate.victims)
