"""What is on each node, kept current from watch events so that no attempt has to add it up."""

from __future__ import annotations

import itertools
from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field

from fakecp.api import conditions, meta, quantity
from fakecp.api.labels import Selector
from fakecp.api.meta import Object, ObjectKey
from fakecp.domain import placement, pods, resource_lists
from fakecp.domain.placement import HostPort

ASSUMED_REQUESTS = {"cpu": 100, "memory": 200 * 2**20}
"""What scoring counts for a container that requests nothing."""
KEPT_TALLIES = 16
_NO_RULES: Object = {}


class PodInfo:
    __slots__ = ("attraction", "key", "labels", "pod", "ports", "priority", "repulsion", "requests", "scored_requests")

    def __init__(self, pod: Object) -> None:
        self.pod, self.key, self.labels, self.priority = pod, meta.key(pod), meta.labels(pod), pods.priority(pod)
        self.requests = pods.room_taken(pod)
        if conditions.is_true(pod, "PodResizePending"):
            held = quantity.amounts(resource_lists.write(resource_lists.held_by(pod, "requests")))
            self.requests = {**self.requests, **held}
        self.ports = placement.host_ports(pod)
        affinity = pod["spec"].get("affinity") or {}
        self.attraction: Object = affinity.get("podAffinity") or _NO_RULES
        self.repulsion: Object = affinity.get("podAntiAffinity") or _NO_RULES
        self.scored_requests = {name: self.requests.get(name, 0) + more for name, more in _assumed(pod).items()}


def _assumed(pod: Object) -> dict[str, int]:
    """How much more than its requests a pod counts in scoring."""
    spec = pod["spec"]
    if "initContainers" not in spec and "resources" not in spec:
        stated = [container["resources"].get("requests", ()) for container in spec["containers"]]
        return {
            name: each * sum(name not in requests for requests in stated) for name, each in ASSUMED_REQUESTS.items()
        }
    declared, of_pod = pods.container_total(pod, "requests"), pods.declared(spec, "requests")
    filled = pods.at_once(spec, lambda each: ASSUMED_REQUESTS | pods.declared(each, "requests"), pods.add, pods.larger)
    return {name: 0 if name in of_pod else filled[name] - declared.get(name, 0) for name in ASSUMED_REQUESTS}


@dataclass(eq=False)
class NodeInfo:
    name: str
    node: Object = field(default_factory=dict)
    """Empty while pods name a node that does not exist."""
    labels: dict[str, str] = field(default_factory=dict)
    allocatable: dict[str, int] = field(default_factory=dict)
    residents: dict[ObjectKey, PodInfo] = field(default_factory=dict)
    requested: Counter[str] = field(default_factory=Counter)
    scored_requested: Counter[str] = field(default_factory=Counter)
    ports: list[HostPort] = field(default_factory=list)
    images: dict[str, int] = field(default_factory=dict)
    """Their sizes, by name."""
    version: int = 0
    """Moves with every change of the node or its residents, so that verdicts about it can be kept."""


@dataclass(frozen=True)
class Group:
    """The pods of one namespace that a selector matches, terminating ones left out."""

    namespace: str
    selector: Selector

    def holds(self, info: PodInfo) -> bool:
        return (
            info.key.namespace == self.namespace
            and self.selector.matches(info.labels)
            and not meta.is_deleting(info.pod)
        )


class ClusterState:
    def __init__(self) -> None:
        self.by_name: dict[str, NodeInfo] = {}
        self.placed: dict[ObjectKey, tuple[PodInfo, NodeInfo]] = {}
        self.with_affinity: dict[ObjectKey, tuple[PodInfo, NodeInfo]] = {}
        self.image_holders: Counter[str] = Counter()
        self._nodes: list[NodeInfo] | None = None
        self._labelled: dict[tuple[str, str], set[ObjectKey]] = {}
        self._tallies: OrderedDict[Group, Counter[NodeInfo]] = OrderedDict()
        self._versions = itertools.count(1)

    @property
    def nodes(self) -> list[NodeInfo]:
        if self._nodes is None:
            self._nodes = [info for _, info in sorted(self.by_name.items()) if info.node]
        return self._nodes

    def set_node(self, name: str, node: Object | None) -> None:
        info = self._node(name)
        if bool(node) != bool(info.node):
            self._nodes = None
        info.node, info.labels = node or {}, meta.labels(node) if node else {}
        info.allocatable = quantity.amounts(node["status"].get("allocatable")) if node else {}
        listed = node["status"].get("images", ()) if node else ()
        if listed or info.images:
            self.image_holders -= Counter(info.images.keys())
            info.images = {name: each.get("sizeBytes", 0) for each in listed for name in each.get("names") or ()}
            self.image_holders.update(info.images.keys())
        self._touch(info)

    def add(self, pod: PodInfo, node_name: str) -> None:
        node = self._node(node_name)
        node.residents[pod.key] = pod
        node.ports += pod.ports
        self.placed[pod.key] = (pod, node)
        if pod.attraction or pod.repulsion:
            self.with_affinity[pod.key] = (pod, node)
        for label in pod.labels.items():
            self._labelled.setdefault(label, set()).add(pod.key)
        self._count(pod, node, 1)

    def remove(self, key: ObjectKey) -> None:
        if key not in self.placed:
            return
        pod, node = self.placed.pop(key)
        del node.residents[key]
        for port in pod.ports:
            node.ports.remove(port)
        self.with_affinity.pop(key, None)
        for label in pod.labels.items():
            self._labelled[label].discard(key)
            if not self._labelled[label]:
                del self._labelled[label]
        self._count(pod, node, -1)

    def candidates(self, selector: Selector) -> Iterable[tuple[PodInfo, NodeInfo]]:
        """Placed pods that the selector may match, narrowed by its most telling label."""
        options = [
            [self._labelled.get((key, value), set()) for value in values]
            for key, operator, values in selector.requirements
            if operator == "In"
        ]
        if not options:
            return self.placed.values()
        return [self.placed[key] for keys in min(options, key=lambda sets: sum(map(len, sets))) for key in keys]

    def tally(self, group: Group) -> Counter[NodeInfo]:
        """How many of the group are on each node. Recent tallies are kept current instead of being counted again."""
        if group not in self._tallies:
            self._tallies[group] = Counter(node for pod, node in self.candidates(group.selector) if group.holds(pod))
            if len(self._tallies) > KEPT_TALLIES:
                self._tallies.popitem(last=False)
        self._tallies.move_to_end(group)
        return self._tallies[group]

    def _node(self, name: str) -> NodeInfo:
        if name not in self.by_name:
            self.by_name[name] = NodeInfo(name)
        return self.by_name[name]

    def _count(self, pod: PodInfo, node: NodeInfo, step: int) -> None:
        for name, amount in pod.requests.items():
            node.requested[name] += step * amount
        for name, amount in pod.scored_requests.items():
            node.scored_requested[name] += step * amount
        for group, tally in self._tallies.items():
            if group.holds(pod):
                tally[node] += step
        self._touch(node)

    def _touch(self, node: NodeInfo) -> None:
        node.version = next(self._versions)
        if not node.node and not node.residents:
            del self.by_name[node.name]
