"""Whether a pod may be on a node. The scheduler, the kubelet and the descheduler all ask here."""

from collections.abc import Collection, Iterable, Mapping

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.domain import pods

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
REPELLING_EFFECTS = ("NoSchedule", "NoExecute")
ANY_ADDRESS = "0.0.0.0"

HostPort = tuple[str, str, int]
"""Address, protocol and port."""

NOT_READY_TAINT = "node.kubernetes.io/not-ready"
UNREACHABLE_TAINT = "node.kubernetes.io/unreachable"
UNSCHEDULABLE_TAINT = "node.kubernetes.io/unschedulable"
MEMORY_PRESSURE_TAINT = "node.kubernetes.io/memory-pressure"


def taints(node: Object) -> list[Object]:
    return node["spec"].get("taints") or []


def taint_text(taint: Object) -> str:
    """As `kubectl taint` takes it."""
    return f"{taint['key']}{'=' + taint['value'] if taint.get('value') else ''}:{taint['effect']}"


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


def insufficient(requests: Mapping[str, int], used: dict[str, int], allocatable: dict[str, int]) -> list[str]:
    """The resources of which too little is left. Count the pod itself in `requests`, as `pods`."""
    return [
        name for name, amount in requests.items() if amount and used.get(name, 0) + amount > allocatable.get(name, 0)
    ]


def preference(pod: Object, node: Object) -> int:
    """The summed weights of the pod's preferred node affinity terms that the node meets."""
    preferred = meta.dig(pod["spec"], "affinity", "nodeAffinity", PREFERRED) or ()
    return sum(term["weight"] for term in preferred if term_matches(term["preference"], node))


def host_ports(pod: Object) -> list[HostPort]:
    """Of the containers that keep running."""
    lasting = [*filter(pods.is_sidecar, pod["spec"].get("initContainers") or ()), *pod["spec"]["containers"]]
    ports = [port for container in lasting for port in container.get("ports", ()) if port.get("hostPort")]
    return [(port.get("hostIP", ANY_ADDRESS), port.get("protocol", "TCP"), port["hostPort"]) for port in ports]


def ports_collide(wanted: Iterable[HostPort], taken: Collection[HostPort]) -> bool:
    return any(
        ours[1:] == theirs[1:] and (ours[0] == theirs[0] or ANY_ADDRESS in (ours[0], theirs[0]))
        for ours in wanted
        for theirs in taken
    )


def term_selects(term: Object, owner: Object, other: Object, namespace_labels: Mapping[str, str] | None = None) -> bool:
    """Whether a pod affinity term of `owner` is about `other`.

    The term's namespaceSelector counts only if the labels of the other pod's namespace are given.
    """
    by_selector = namespace_labels is not None and "namespaceSelector" in term
    listed = term.get("namespaces") or (() if by_selector else (meta.namespace(owner),))
    in_scope = meta.namespace(other) in listed or (
        by_selector and labels.from_object(term["namespaceSelector"]).matches(namespace_labels or {})
    )
    return in_scope and labels.from_object(term.get("labelSelector")).matches(meta.labels(other))
