"""Evict the fewest pods that bring each topology spread constraint back within its skew."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins.plugin import SelectingPlugin, priority
from fakecp.controllers.descheduler.snapshot import Snapshot
from fakecp.domain import placement, pods

KINDS = ("DoNotSchedule", "ScheduleAnyway")


@dataclass(frozen=True)
class Constraint:
    max_skew: int
    key: str
    selector: labels.Selector
    affinity: str | None
    """What the pod asks of a node, if the constraint honours that; likewise its tolerations."""
    tolerations: str | None
    pod: Object = field(compare=False)

    @classmethod
    def of(cls, pod: Object, declared: Object) -> "Constraint":
        spec, own = pod["spec"], meta.labels(pod)
        narrowing = labels.from_map({key: own[key] for key in declared.get("matchLabelKeys") or () if key in own})
        selector = labels.from_object(declared.get("labelSelector"))
        affinity = spec.get("nodeSelector"), meta.dig(spec, "affinity", "nodeAffinity", placement.REQUIRED)
        return cls(
            declared["maxSkew"],
            declared["topologyKey"],
            labels.Selector(tuple(sorted({*selector.requirements, *narrowing.requirements}))),
            repr(affinity) if declared.get("nodeAffinityPolicy", "Honor") == "Honor" else None,
            repr(spec.get("tolerations")) if declared.get("nodeTaintsPolicy") == "Honor" else None,
            pod,
        )

    def admits(self, node: Object) -> bool:
        return (
            self.key in meta.labels(node)
            and (self.affinity is None or placement.selects_node(self.pod, node))
            and (self.tolerations is None or not placement.untolerated_taint(self.pod, node))
        )


class RemovePodsViolatingTopologySpreadConstraint(SelectingPlugin):
    point = "balance"

    constraints: list[str] = []
    topology_balance_node_fit: bool = True

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        for kind in self.constraints:
            if kind not in KINDS:
                yield f"constraint {kind} is not one of map[DoNotSchedule:{{}} ScheduleAnyway:{{}}]"

    async def run(self, handle: Handle) -> None:
        handle.log.info(1, "Processing namespaces for topology spread constraints")
        by_namespace: defaultdict[str, list[Object]] = defaultdict(list)
        for pod in sorted(self.in_scope(handle.cluster.live_pods()), key=meta.key):
            if handle.passes_filter(pod):
                by_namespace[meta.namespace(pod)].append(pod)

        marked: dict[str, tuple[Object, str]] = {}
        for members in by_namespace.values():
            for constraint in self._constraints_of(members):
                why = f"its spread over {constraint.key} exceeds a skew of {constraint.max_skew}"
                for pod in self._surplus(constraint, members, handle.cluster):
                    marked.setdefault(meta.uid(pod), (pod, why))
        for pod, why in marked.values():
            if handle.passes_pre_eviction(pod, why):
                await handle.evict(pod, why)

    def _constraints_of(self, members: list[Object]) -> list[Constraint]:
        found = (
            Constraint.of(pod, declared)
            for pod in members
            for declared in pod["spec"].get("topologySpreadConstraints") or ()
            if declared["whenUnsatisfiable"] in (self.constraints or KINDS[:1])
        )
        return list(dict.fromkeys(found))

    def _surplus(self, constraint: Constraint, members: list[Object], cluster: Snapshot) -> Iterator[Object]:
        admitted = list(filter(constraint.admits, cluster.nodes))
        by_value = _domains(constraint, admitted, members, cluster)
        domains = sorted((sorted(domain, key=_victims_last) for domain in by_value.values()), key=len)
        if not domains or len(domains[-1]) - len(domains[0]) <= constraint.max_skew:
            return
        average = sum(map(len, domains)) / len(domains)
        receivers = [node for node in admitted if len(by_value[meta.labels(node)[constraint.key]]) < average]
        low, high = 0, len(domains) - 1
        while low < high:
            if len(domains[high]) <= average:
                high -= 1
            small, large = domains[low], domains[high]
            excess = len(large) - len(small) - constraint.max_skew
            count = math.ceil(min(len(large) - average, average - len(small), excess / 2))
            if count <= 0:
                low += 1
                continue
            fitting = {meta.uid(pod) for pod in large if cluster.fits_another(pod, receivers)}
            large.sort(key=lambda pod: meta.uid(pod) in fitting)
            moved, large[:] = large[-count:], large[:-count]
            small += moved
            yield from (pod for pod in moved if meta.uid(pod) in fitting or not self.topology_balance_node_fit)


def _domains(
    constraint: Constraint, admitted: list[Object], members: list[Object], cluster: Snapshot
) -> dict[str, list[Object]]:
    domains: dict[str, list[Object]] = {meta.labels(node)[constraint.key]: [] for node in admitted}
    for pod in members:
        if constraint.selector.matches(meta.labels(pod)) and not meta.is_deleting(pod):
            value = meta.labels(cluster.node_named[pods.node_name(pod)]).get(constraint.key)
            if value is not None:
                domains.setdefault(value, []).append(pod)
    # Of two domains of one size, the order of their nodes decides.
    values = (meta.labels(node).get(constraint.key) for node in cluster.nodes)
    return {value: domains[value] for value in values if value is not None and value in domains}


def _victims_last(pod: Object) -> tuple[bool, float]:
    is_tied = "nodeSelector" in pod["spec"] or meta.dig(pod["spec"], "affinity", "nodeAffinity") is not None
    return not is_tied, priority(pod)
