"""Plugins for pods whose node has stopped suiting them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins.plugin import SelectingPlugin, eviction_order
from fakecp.controllers.descheduler.snapshot import anti_affinity_terms
from fakecp.domain import placement, pods


class RemovePodsViolatingNodeTaints(SelectingPlugin):
    include_prefer_no_schedule: bool = False
    excluded_taints: list[str] = []
    included_taints: list[str] | None = None

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if self.excluded_taints and self.included_taints:
            yield "either includedTaints or excludedTaints can be set, but not both"

    async def run(self, handle: Handle) -> None:
        for node in handle.each_node(level=1):
            counted = list(filter(self._counts, placement.taints(node)))
            for pod in self.in_scope(handle.cluster.live_pods_on(node)) if counted else ():
                if taint := next((taint for taint in counted if not placement.tolerates(pod, taint)), None):
                    await handle.evict_if_eligible(pod, f"it does not tolerate the taint {taint['key']}")

    def _counts(self, taint: Object) -> bool:
        spellings = {taint["key"], *([f"{taint['key']}={taint['value']}"] if taint.get("value") else [])}
        effects = ("NoSchedule", "PreferNoSchedule") if self.include_prefer_no_schedule else ("NoSchedule",)
        return (
            taint["effect"] in effects
            and spellings.isdisjoint(self.excluded_taints)
            and (self.included_taints is None or not spellings.isdisjoint(self.included_taints))
        )


class RemovePodsViolatingNodeAffinity(SelectingPlugin):
    node_affinity_type: list[str] = []

    def problems(self) -> Iterator[str]:
        if not self.node_affinity_type:
            yield "nodeAffinityType needs to be set"
        yield from super().problems()

    async def run(self, handle: Handle) -> None:
        cluster = handle.cluster
        for kind in self.node_affinity_type:
            if kind not in (placement.REQUIRED, placement.PREFERRED):
                handle.log.error(kind, "Invalid nodeAffinityType", nodeAffinity=kind)
                continue
            handle.log.info(2, "Executing for nodeAffinityType", nodeAffinity=kind)
            best: dict[str, int] = {}
            for node in handle.each_node():
                for pod in self.in_scope(cluster.live_pods_on(node)):
                    if not (why := _affinity_violation(kind, pod, node, cluster.nodes, best)):
                        continue
                    if cluster.fits_any(pod, cluster.nodes):
                        await handle.evict_if_eligible(pod, why)
                    else:
                        handle.spare(pod, why, "it fits no node")


def _affinity_violation(kind: str, pod: Object, node: Object, nodes: list[Object], best: dict[str, int]) -> str | None:
    """`best` remembers the highest score of each set of preferences, which replicas share."""
    terms = meta.dig(pod["spec"], "affinity", "nodeAffinity", kind)
    if not terms:
        return None
    if kind == placement.REQUIRED:
        return None if placement.selects_node(pod, node) else "its node fails its required node affinity"
    if (identity := repr(terms)) not in best:
        best[identity] = max(placement.preference(pod, other) for other in nodes)
    return "it prefers another node" if best[identity] > placement.preference(pod, node) else None


class RemovePodsViolatingInterPodAntiAffinity(SelectingPlugin):
    async def run(self, handle: Handle) -> None:
        cluster = handle.cluster
        pool = _Pool(self.in_scope(cluster.live_pods()), cluster.node_named)
        for node in handle.each_node():
            choosy = filter(anti_affinity_terms, self.in_scope(cluster.live_pods_on(node)))
            for pod in sorted(choosy, key=eviction_order):
                other = pool.repelled_by(pod, node)
                if other and await handle.evict_if_eligible(pod, f"its anti-affinity repels {meta.key(other)}"):
                    pool.gone.add(meta.uid(pod))


class _Pool:
    """Pods by label, so that a term is not tried on every pod of the cluster."""

    def __init__(self, members: list[Object], node_named: dict[str, Object]) -> None:
        self.gone: set[str] = set()
        self._members, self._node_named = members, node_named
        self._by_label: defaultdict[tuple[str, str], list[Object]] = defaultdict(list)
        for pod in members:
            for label in meta.labels(pod).items():
                self._by_label[label].append(pod)

    def repelled_by(self, pod: Object, node: Object) -> Object | None:
        for term in anti_affinity_terms(pod):
            key = term["topologyKey"]
            domain = meta.labels(node).get(key)
            for other in self._candidates(term.get("labelSelector") or {}):
                there = self._node_named[pods.node_name(other)]
                if (
                    (there is node or (domain is not None and meta.labels(there).get(key) == domain))
                    and meta.name(other) != meta.name(pod)
                    and meta.uid(other) not in self.gone
                    and placement.term_selects(term, pod, other)
                ):
                    return other
        return None

    def _candidates(self, selector: Object) -> Iterable[Object]:
        for label in (selector.get("matchLabels") or {}).items():
            return self._by_label[label]
        for expression in selector.get("matchExpressions") or ():
            if expression["operator"] == "In":
                return [pod for value in expression["values"] for pod in self._by_label[expression["key"], value]]
        return self._members
