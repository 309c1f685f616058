"""PodTopologySpread: keep pods of one group evenly over zones, hosts or any other node label."""

import math
import operator
from collections import Counter
from collections.abc import Sequence

from fakecp.api import labels, meta, resources
from fakecp.api.meta import Object, ObjectKey
from fakecp.controllers.scheduler.node_fit import MAX_SCORE
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.state import ClusterState, Group, NodeInfo, PodInfo
from fakecp.domain import placement
from fakecp.sdk.protocols import Reader

HOSTNAME, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
DEFAULT_SKEWS = {HOSTNAME: 3, ZONE: 5}
MISMATCH = "node(s) didn't match pod topology spread constraints"
_OWNERS = {r.kind: r for r in (resources.REPLICA_SETS, resources.STATEFUL_SETS, resources.REPLICATION_CONTROLLERS)}


class Constraint:
    def __init__(self, pod: PodInfo, spec: Object, selector: labels.Selector) -> None:
        self.key: str = spec["topologyKey"]
        self.max_skew: int = spec["maxSkew"]
        self.group = Group(pod.key.namespace, selector)
        self.min_domains: int = spec.get("minDomains", 1)
        self._pod = pod.pod
        self._by_affinity = spec.get("nodeAffinityPolicy", "Honor") == "Honor" and bool(
            pod.pod["spec"].keys() & {"nodeSelector", "affinity"}
        )
        self._by_taints = spec.get("nodeTaintsPolicy") == "Honor"

    def counts(self, node: NodeInfo) -> bool:
        """Whether the pods of this node count towards its domain."""
        return (
            self.key in node.labels
            and (not self._by_affinity or placement.selects_node(self._pod, node.node))
            and not (self._by_taints and placement.untolerated_taint(self._pod, node.node))
        )

    def by_domain(self, state: ClusterState, nodes: Sequence[NodeInfo]) -> Counter[str]:
        tally, totals = state.tally(self.group), Counter[str]()
        for node in nodes:
            if self.counts(node):
                totals[node.labels[self.key]] += tally.get(node, 0)
        return totals


class Spread:
    def __init__(self, pod: PodInfo, state: ClusterState, reader: Reader) -> None:
        self._state = state
        declared = pod.pod["spec"].get("topologySpreadConstraints", ())
        self._declared = bool(declared)
        hard = [_constraint(pod, spec) for spec in declared if spec["whenUnsatisfiable"] == "DoNotSchedule"]
        self._soft = [_constraint(pod, spec) for spec in declared if spec["whenUnsatisfiable"] != "DoNotSchedule"]
        if not declared and (siblings := _siblings(pod, reader)).requirements:
            self._soft = [Constraint(pod, {"topologyKey": k, "maxSkew": n}, siblings) for k, n in DEFAULT_SKEWS.items()]
        self._limits: list[tuple[str, Counter[str], int]] = []
        for constraint in hard:
            totals = constraint.by_domain(state, _labelled_for(hard, state.nodes))
            fewest = min(totals.values()) if len(totals) >= constraint.min_domains else 0
            itself = constraint.group.selector.matches(pod.labels)
            self._limits.append((constraint.key, totals, fewest + constraint.max_skew - itself))
        self.may_refuse = bool(hard)

    def refusal(self, node: NodeInfo) -> Refusal | None:
        for key, totals, most in self._limits:
            if key not in node.labels:
                return Refusal((f"{MISMATCH} (missing required label)",))
            if totals[node.labels[key]] > most:
                return Refusal((MISMATCH,), resolvable=True)
        return None

    def scores(self, nodes: Sequence[NodeInfo]) -> list[int]:
        """A pod's own constraints ignore nodes that lack one of their labels; the default ones do not."""
        if not self._soft:
            return [0] * len(nodes)
        scored = _labelled_for(self._soft, nodes) if self._declared else nodes
        crowding = [0.0] * len(scored)
        for constraint in self._soft:
            if added := self._crowding(constraint, scored):
                crowding = list(map(operator.add, crowding, added))
        rounded = {value: int(value + 0.5) for value in set(crowding)}
        least, most = min(rounded.values(), default=0), max(rounded.values(), default=0)
        by_crowding = {
            value: MAX_SCORE * (most + least - whole) // most if most else MAX_SCORE for value, whole in rounded.items()
        }
        scores = list(map(by_crowding.__getitem__, crowding))
        if len(scored) == len(nodes):
            return scores
        by_node = dict(zip(scored, scores, strict=True))
        return [by_node.get(node, 0) for node in nodes]

    def _crowding(self, constraint: Constraint, nodes: Sequence[NodeInfo]) -> list[float]:
        """Empty if no node has the constraint's label."""
        key, slack, tally = constraint.key, constraint.max_skew - 1, self._state.tally(constraint.group)
        if key == HOSTNAME:
            weight = math.log(len(nodes) + 2)
            return [tally.get(node, 0) * weight + slack if key in node.labels else 0 for node in nodes]
        domains = [node.labels.get(key) for node in nodes]
        if (distinct := set(domains)) == {None}:
            return []
        # Only the nodes that hold some of the group add to a domain.
        occupied = [node for node in tally if node.node]
        totals = constraint.by_domain(self._state, _labelled_for(self._soft, occupied) if self._declared else occupied)
        weight = math.log(len(distinct) + 2)
        return [0 if domain is None else totals[domain] * weight + slack for domain in domains]


def _labelled_for(constraints: Sequence[Constraint], nodes: Sequence[NodeInfo]) -> list[NodeInfo]:
    keys = {constraint.key for constraint in constraints}
    return [node for node in nodes if keys <= node.labels.keys()]


def _constraint(pod: PodInfo, spec: Object) -> Constraint:
    own = labels.from_map({key: pod.labels[key] for key in spec.get("matchLabelKeys", ()) if key in pod.labels})
    requirements = labels.from_object(spec.get("labelSelector")).requirements + own.requirements
    # Unlike elsewhere, an empty selector counts no pod.
    return Constraint(pod, spec, labels.Selector(requirements) if requirements else labels.NOTHING)


def _siblings(pod: PodInfo, reader: Reader) -> labels.Selector:
    """What the pod's Services and its controller select."""
    requirements: list[labels.Requirement] = []
    for service in reader.list(resources.SERVICES, pod.key.namespace):
        if (selector := labels.from_map(service["spec"].get("selector"))).matches(pod.labels):
            requirements += selector.requirements
    reference = meta.controller_of(pod.pod)
    if reference and reference["kind"] in _OWNERS:
        resource = _OWNERS[reference["kind"]]
        if owner := reader.find(resource, ObjectKey(pod.key.namespace, reference["name"])):
            read = labels.from_object if resource.group else labels.from_map
            requirements += read(owner["spec"].get("selector")).requirements
    return labels.Selector(tuple(requirements))
