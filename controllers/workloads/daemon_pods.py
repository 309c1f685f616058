"""A DaemonSet's pod, and the nodes that it belongs on. No I/O."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.workloads.pod_owner import from_template
from fakecp.controllers.workloads.revisions import REVISION_LABEL
from fakecp.domain import placement, pods

TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"
GENERATION_LABEL = "pod-template-generation"
TOLERATED = (
    ("not-ready", "NoExecute"),
    ("unreachable", "NoExecute"),
    ("disk-pressure", "NoSchedule"),
    ("memory-pressure", "NoSchedule"),
    ("pid-pressure", "NoSchedule"),
    ("unschedulable", "NoSchedule"),
)


def prototype(owner: Object, digest: str) -> Object:
    """The pod before it is tied to a node."""
    pod = from_template(owner, owner["spec"]["template"])
    pod["metadata"]["labels"][REVISION_LABEL] = digest
    if generation := meta.annotations(owner).get(TEMPLATE_GENERATION):
        pod["metadata"]["labels"][GENERATION_LABEL] = generation
    tolerations = pod["spec"].setdefault("tolerations", [])
    on_host_network = [("network-unavailable", "NoSchedule")] if pod["spec"].get("hostNetwork") else []
    for name, effect in (*TOLERATED, *on_host_network):
        wanted = {"key": f"node.kubernetes.io/{name}", "operator": "Exists", "effect": effect}
        if given := next((each for each in tolerations if wanted.items() <= each.items()), None):
            given.pop("tolerationSeconds", None)
        else:
            tolerations.append(wanted)
    return pod


def for_node(pod: Object, node: str) -> Object:
    """The scheduler binds it, so that resources and preemption count."""
    pod = meta.clone(pod)
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    affinity = pod["spec"].setdefault("affinity", {}).setdefault("nodeAffinity", {})
    affinity[placement.REQUIRED] = {"nodeSelectorTerms": [term]}
    return pod


def target_node(pod: Object) -> str:
    terms = meta.dig(pod["spec"], "affinity", "nodeAffinity", placement.REQUIRED, "nodeSelectorTerms") or ()
    rules = (rule for term in terms for rule in term.get("matchFields", ()) if rule["operator"] == "In")
    return pods.node_name(pod) or next((rule["values"][0] for rule in rules), "")


def seniority(pod: Object) -> tuple[str, int, str, str]:
    """Sorts the oldest first. Under a frozen clock only the generation, a number, tells a pod from its successor."""
    generation = meta.labels(pod).get(GENERATION_LABEL, "")
    return pod["metadata"]["creationTimestamp"], len(generation), generation, meta.name(pod)


def may_stay(pod: Object, node: Object) -> bool:
    return (
        pods.node_name(pod) in ("", meta.name(node))
        and placement.selects_node(pod, node)
        and placement.untolerated_taint(pod, node, ["NoExecute"]) is None
    )


def should_run(pod: Object, node: Object) -> bool:
    return may_stay(pod, node) and placement.untolerated_taint(pod, node) is None
