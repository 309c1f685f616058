"""Spread the replicas of one owner over the nodes that could hold them."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins.plugin import NamespacedPlugin, owner_kinds
from fakecp.domain import placement, pods


class Group(NamedTuple):
    namespace: str
    kind: str
    name: str
    images: tuple[str, ...]


class RemoveDuplicates(NamespacedPlugin):
    point = "balance"

    exclude_owner_kinds: list[str] = []

    async def run(self, handle: Handle) -> None:
        sizes: defaultdict[Group, int] = defaultdict(int)
        duplicates: defaultdict[Group, defaultdict[str, list[Object]]] = defaultdict(lambda: defaultdict(list))
        for node in handle.each_node():
            seen: set[frozenset[Group]] = set()
            for pod in self.in_scope(handle.cluster.live_pods_on(node)):
                if not (groups := self._groups(pod)) or not handle.is_eligible(pod):
                    continue
                for group in groups:
                    sizes[group] += 1
                    if frozenset(groups) in seen:
                        duplicates[group][pods.node_name(pod)].append(pod)
                seen.add(frozenset(groups))

        targets, evicted = _Targets(handle.cluster.nodes), set()
        for group, by_node in duplicates.items():
            count = targets.count(pod for on_node in by_node.values() for pod in on_node)
            if count < 2:
                handle.log.info(1, "Less than two feasible nodes for duplicates to land, skipping eviction")
                continue
            keep = math.ceil(sizes[group] / count)
            why = f"{group.kind} {group.name} has more than its share of {keep} on this node"
            # The first pod on each node is no duplicate, and counts as kept.
            for pod in (pod for on_node in by_node.values() for pod in on_node[keep - 1 :]):
                if meta.uid(pod) not in evicted and await handle.evict(pod, why):
                    evicted.add(meta.uid(pod))

    def _groups(self, pod: Object) -> list[Group]:
        if not set(owner_kinds(pod)).isdisjoint(self.exclude_owner_kinds):
            return []
        images = tuple(sorted(container.get("image", "") for container in pod["spec"]["containers"]))
        return [Group(meta.namespace(pod), owner["kind"], owner["name"], images) for owner in meta.owners(pod)]


class _Targets:
    """The nodes that pods could go to, worked out once for each distinct set of wishes."""

    def __init__(self, nodes: list[Object]) -> None:
        self._nodes = nodes
        self._known: dict[str, set[str]] = {}

    def count(self, duplicates: Iterable[Object]) -> int:
        return len(set().union(*(names for names in map(self._of, duplicates) if len(names) > 1)))

    def _of(self, pod: Object) -> set[str]:
        spec = pod["spec"]
        wishes = repr((spec.get("tolerations"), spec.get("nodeSelector"), meta.dig(spec, "affinity", "nodeAffinity")))
        if wishes not in self._known:
            tolerated = (node for node in self._nodes if not placement.untolerated_taint(pod, node))
            self._known[wishes] = {meta.name(node) for node in tolerated if placement.selects_node(pod, node)}
        return self._known[wishes]
