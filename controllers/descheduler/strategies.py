"""Each strategy says whether a pod is misplaced on its node."""

from collections.abc import Callable, Sequence

from fakecp.api import labels, meta, placement, pods
from fakecp.api.meta import Object

Strategy = Callable[[Object, Object, Sequence[Object], Sequence[Object]], bool]
"""Takes the pod, its node, all nodes and all live pods."""


def violates_taints(pod: Object, node: Object, nodes: Sequence[Object], live: Sequence[Object]) -> bool:
    return placement.untolerated_taint(pod, node, ("NoSchedule",)) is not None


def violates_node_affinity(pod: Object, node: Object, nodes: Sequence[Object], live: Sequence[Object]) -> bool:
    return (
        meta.dig(pod, "spec", "affinity", "nodeAffinity", placement.REQUIRED) is not None
        and not placement.selects_node(pod, node)
        and any(placement.selects_node(pod, other) and not placement.untolerated_taint(pod, other) for other in nodes)
    )


def violates_anti_affinity(pod: Object, node: Object, nodes: Sequence[Object], live: Sequence[Object]) -> bool:
    for term in meta.dig(pod, "spec", "affinity", "podAntiAffinity", placement.REQUIRED) or ():
        selector, domain = labels.from_object(term.get("labelSelector")), meta.labels(node).get(term["topologyKey"])
        near = {
            meta.name(n) for n in nodes if n is node or (domain and meta.labels(n).get(term["topologyKey"]) == domain)
        }
        if any(
            other is not pod
            and pods.node_name(other) in near
            and meta.namespace(other) in term.get("namespaces", [meta.namespace(pod)])
            and selector.matches(meta.labels(other))
            for other in live
        ):
            return True
    return False


STRATEGIES: dict[str, Strategy] = {
    "RemovePodsViolatingInterPodAntiAffinity": violates_anti_affinity,
    "RemovePodsViolatingNodeTaints": violates_taints,
    "RemovePodsViolatingNodeAffinity": violates_node_affinity,
}
