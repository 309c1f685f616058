"""Whether a pod may be on a node. The scheduler, the kubelet and the descheduler all ask here."""

from collections.abc import Collection

from fakecp.api import labels, meta
from fakecp.api.meta import Object

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
REPELLING_EFFECTS = ("NoSchedule", "NoExecute")

NOT_READY_TAINT = "node.kubernetes.io/not-ready"
UNREACHABLE_TAINT = "node.kubernetes.io/unreachable"
UNSCHEDULABLE_TAINT = "node.kubernetes.io/unschedulable"
MEMORY_PRESSURE_TAINT = "node.kubernetes.io/memory-pressure"


def taints(node: Object) -> list[Object]:
    return node["spec"].get("taints") or []


def toleration_matches(toleration: Object, taint: Object) -> bool:
    return (
        toleration.get("effect", "") in ("", taint["effect"])
        and toleration.get("key", "") in ("", taint["key"])
        and (toleration.get("operator") == "Exists" or toleration.get("value", "") == taint.get("value", ""))
    )


def tolerates(pod: Object, taint: Object) -> bool:
    return any(toleration_matches(toleration, taint) for toleration in pod["spec"].get("tolerations") or ())


def untolerated_taint(pod: Object, node: Object, effects: Collection[str] = REPELLING_EFFECTS) -> Object | None:
    return next((taint for taint in taints(node) if taint["effect"] in effects and not tolerates(pod, taint)), None)


def term_matches(term: Object, node: Object) -> bool:
    """An empty node selector term matches no node."""
    by_label = labels.Selector(labels.requirements(term.get("matchExpressions")))
    by_field = labels.Selector(labels.requirements(term.get("matchFields")))
    return (
        bool(by_label.requirements or by_field.requirements)
        and by_label.matches(meta.labels(node))
        and by_field.matches({"metadata.name": meta.name(node)})
    )


def selects_node(pod: Object, node: Object) -> bool:
    """The pod's nodeSelector and its required node affinity."""
    spec = pod["spec"]
    if "nodeSelector" in spec and not spec["nodeSelector"].items() <= meta.labels(node).items():
        return False
    required = meta.dig(spec, "affinity", "nodeAffinity", REQUIRED)
    return required is None or any(term_matches(term, node) for term in required.get("nodeSelectorTerms") or ())


def insufficient(requests: dict[str, int], used: dict[str, int], allocatable: dict[str, int]) -> list[str]:
    """The resources of which too little is left. Count the pod itself in `requests`, as `pods`."""
    return [
        name for name, amount in requests.items() if amount and used.get(name, 0) + amount > allocatable.get(name, 0)
    ]
