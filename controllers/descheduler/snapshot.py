"""The cluster as one cycle sees it. Each plugin sees the evictions made before it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from fakecp.api import conditions, labels, meta, quantity
from fakecp.api.meta import Object
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.descheduler.klog import Log
from fakecp.domain import placement, pods
from fakecp.gocompat import times
from fakecp.sdk.protocols import Reader


def anti_affinity_terms(pod: Object) -> list[Object]:
    return meta.dig(pod["spec"], "affinity", "podAntiAffinity", placement.REQUIRED) or []


class Snapshot:
    def __init__(self, reader: Reader, node_selector: labels.Selector, now: float, log: Log) -> None:
        self.reader, self.now, self._log = reader, now, log
        self.ready_nodes = [node for node in reader.list(NODES) if _is_ready(node)]
        self.nodes = [node for node in self.ready_nodes if node_selector.matches(meta.labels(node))]
        """Those that the plugins work on."""
        self.node_named = {meta.name(node): node for node in self.nodes}
        self.all_pods = reader.list(PODS)
        self._residents: dict[str, dict[str, Object]] = {}
        for pod in self.all_pods:
            self._residents.setdefault(pods.node_name(pod), {})[meta.uid(pod)] = pod
        self._requests: dict[str, dict[str, int]] = {}
        self._requested: dict[str, Counter[str]] = {}
        self._capacity: dict[str, dict[str, int]] = {}

    def pods_on(self, node: Object) -> list[Object]:
        return list(self._residents.get(meta.name(node), {}).values())

    def live_pods_on(self, node: Object) -> list[Object]:
        return [pod for pod in self.pods_on(node) if not pods.is_finished(pod)]

    def live_pods(self) -> Iterator[Object]:
        return (pod for node in self.nodes for pod in self.live_pods_on(node))

    def remove(self, pod: Object) -> None:
        self._residents[pods.node_name(pod)].pop(meta.uid(pod), None)
        self._requested.pop(pods.node_name(pod), None)

    def mark_terminating(self, pod: Object) -> None:
        """It still takes up its room, and still repels other pods."""
        terminating = meta.with_metadata(pod, deletionTimestamp=times.timestamp(self.now))
        self._residents[pods.node_name(pod)][meta.uid(pod)] = terminating

    @cached_property
    def pods_per_owner(self) -> Counter[str]:
        return Counter(owner["uid"] for pod in self.all_pods for owner in meta.owners(pod))

    def requests(self, pod: Object) -> dict[str, int]:
        """With the pod itself, as `pods`."""
        if (uid := meta.uid(pod)) not in self._requests:
            self._requests[uid] = pods.effective(pod) | {"pods": 1}
        return self._requests[uid]

    def requested(self, node: Object) -> Counter[str]:
        if (name := meta.name(node)) not in self._requested:
            total = self._requested[name] = Counter()
            for pod in self.live_pods_on(node):
                total.update(self.requests(pod))
        return self._requested[name]

    def capacity(self, node: Object) -> dict[str, int]:
        if (name := meta.name(node)) not in self._capacity:
            status = node.get("status") or {}
            self._capacity[name] = quantity.amounts(status.get("allocatable") or status.get("capacity"))
        return self._capacity[name]

    def _misfit(self, pod: Object, node: Object) -> str | None:
        """Why the pod does not fit the node. Nothing is reserved from one pod to the next."""
        if node["spec"].get("unschedulable"):
            return "node is not schedulable"
        if not placement.selects_node(pod, node):
            return "pod node selector does not match the node label"
        if placement.untolerated_taint(pod, node):
            return "pod does not tolerate taints on the node"
        for term in anti_affinity_terms(pod):
            if term["topologyKey"] in meta.labels(node) and any(
                meta.name(other) != meta.name(pod) and placement.term_selects(term, pod, other)
                for other in self.live_pods_on(node)
            ):
                return "pod matches inter-pod anti-affinity rule of other pod on node"
        if pods.node_name(pod) == meta.name(node):
            return None
        short = placement.insufficient(self.requests(pod), self.requested(node), self.capacity(node))
        return f"insufficient {short[0]}" if short else None

    def fits_any(self, pod: Object, nodes: Iterable[Object]) -> bool:
        for node in nodes:
            if (misfit := self._misfit(pod, node)) is None:
                return True
            self._log.info(4, "Pod does not fit on node", pod=meta.key(pod), node=meta.name(node), err=misfit)
        return False

    def fits_another(self, pod: Object, nodes: Iterable[Object]) -> bool:
        return self.fits_any(pod, (node for node in nodes if meta.name(node) != pods.node_name(pod)))


def _is_ready(node: Object) -> bool:
    ready = conditions.find(conditions.of(node), "Ready")
    return ready is None or ready.get("status") == "True"
