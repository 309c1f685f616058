"""PodTopologySpread: keep pods of one group evenly over zones, hosts or any other node label."""

import math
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
        crowding = dict.fromkeys(scored, 0.0)
        for constraint in self._soft:
            self._add_crowding(constraint, crowding)
        rounded = {node: int(value + 0.5) for node, value in crowding.items()}
        least, most = min(rounded.values(), default=0), max(rounded.values(), default=0)
        by_crowding = {
            value: MAX_SCORE * (most + least - value) // most if most else MAX_SCORE for value in set(rounded.values())
        }
        return [by_crowding[rounded[node]] if node in rounded else 0 for node in nodes]

    def _add_crowding(self, constraint: Constraint, crowding: dict[NodeInfo, float]) -> None:
        key, slack = constraint.key, constraint.max_skew - 1
        present = [node for node in crowding if key in node.labels]
        if not present:
            return
        if key == HOSTNAME:
            tally, domains = self._state.tally(constraint.group), len(crowding)
            counts = [tally.get(node, 0) for node in present]
        else:
            everywhere = _labelled_for(self._soft, self._state.nodes) if self._declared else self._state.nodes
            totals, domains = constraint.by_domain(self._state, everywhere), len({n.labels.get(key) for n in crowding})
            counts = [totals[node.labels[key]] for node in present]
        weight = math.log(domains + 2)
        for node, count in zip(present, counts, strict=True):
            crowding[node] += count * weight + slack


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
