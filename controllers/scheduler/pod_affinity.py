"""InterPodAffinity: keep a pod near some pods and away from others."""

from collections import Counter
from collections.abc import Iterator, Sequence

from fakecp.api import labels, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.controllers.scheduler.node_fit import MAX_SCORE
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo
from fakecp.domain import placement
from fakecp.domain.placement import PREFERRED, REQUIRED
from fakecp.sdk.protocols import Reader

Domain = tuple[str, str]
"""A node label and its value."""

HARD_AFFINITY_WEIGHT = 1


class PodAffinity:
    def __init__(self, pod: PodInfo, state: ClusterState, reader: Reader) -> None:
        self._pod, self._state, self._reader = pod, state, reader
        self._wanted: list[Object] = pod.attraction.get(REQUIRED, [])
        self._near = {
            domain
            for term in self._wanted
            for other, domain in self._selected_by(term)
            if all(self._selects(each, pod, other) for each in self._wanted)
        }
        # The first of a group that is drawn to itself has to go somewhere.
        self._is_first = not self._near and all(self._selects(term, pod, pod) for term in self._wanted)
        self._avoided = {domain for term in pod.repulsion.get(REQUIRED, ()) for _, domain in self._selected_by(term)}
        self._unwelcome = {
            domain
            for other, node in state.with_affinity.values()
            for term in other.repulsion.get(REQUIRED, ())
            if self._selects(term, other, pod) and (domain := _domain(term, node))
        }
        self.may_refuse = bool(self._wanted or self._avoided or self._unwelcome)

    def refusal(self, node: NodeInfo) -> Refusal | None:
        for term in self._wanted:
            domain = _domain(term, node)
            if domain is None or not (domain in self._near or self._is_first):
                return Refusal(("node(s) didn't match pod affinity rules",))
        if self._avoided and not self._avoided.isdisjoint(node.labels.items()):
            return Refusal(("node(s) didn't match pod anti-affinity rules",), resolvable=True)
        if self._unwelcome and not self._unwelcome.isdisjoint(node.labels.items()):
            return Refusal(("node(s) didn't satisfy existing pods anti-affinity rules",), resolvable=True)
        return None

    def scores(self, nodes: Sequence[NodeInfo]) -> list[int]:
        weights: Counter[Domain] = Counter()
        for term, weight in _preferences(self._pod):
            for _, selected in self._selected_by(term):
                weights[selected] += weight
        for other, node in self._state.with_affinity.values():
            required = [(term, HARD_AFFINITY_WEIGHT) for term in other.attraction.get(REQUIRED, ())]
            for term, weight in (*required, *_preferences(other)):
                if self._selects(term, other, self._pod) and (domain := _domain(term, node)):
                    weights[domain] += weight
        if not weights:
            return [0] * len(nodes)
        raw = [sum(weights[label] for label in node.labels.items()) for node in nodes]
        least, span = min(raw), max(raw) - min(raw)
        return [MAX_SCORE * (value - least) // span if span else 0 for value in raw]

    def _selected_by(self, term: Object) -> Iterator[tuple[PodInfo, Domain]]:
        for other, node in self._state.candidates(labels.from_object(term.get("labelSelector"))):
            if self._selects(term, self._pod, other) and (domain := _domain(term, node)):
                yield other, domain

    def _selects(self, term: Object, owner: PodInfo, other: PodInfo) -> bool:
        namespace = "namespaceSelector" in term and self._reader.find(NAMESPACES, ObjectKey("", other.key.namespace))
        return placement.term_selects(term, owner.pod, other.pod, meta.labels(namespace) if namespace else {})


def _domain(term: Object, node: NodeInfo) -> Domain | None:
    key = term["topologyKey"]
    return (key, node.labels[key]) if key in node.labels else None


def _preferences(pod: PodInfo) -> Iterator[tuple[Object, int]]:
    for sign, rules in ((1, pod.attraction), (-1, pod.repulsion)):
        for preferred in rules.get(PREFERRED, ()):
            yield preferred["podAffinityTerm"], sign * preferred["weight"]
