"""Every node's refusal of a pod, grouped for the journal, with what upstream's message leaves out."""

from collections import Counter
from collections.abc import Mapping

from fakecp.api.meta import Object
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.state import NodeInfo
from fakecp.domain import amounts, placement, pods


def counted(refusals: Mapping[NodeInfo, Refusal]) -> dict[str, int]:
    """Enough for a pod that found a node."""
    return dict(Counter(reason for refusal in refusals.values() for reason in refusal.reasons))


def named(pod: Object, refusals: Mapping[NodeInfo, Refusal]) -> dict[str, dict[str, list[str]]]:
    """The nodes' names by reason, and within that by the taint or the amount short."""
    groups: dict[str, dict[str, list[str]]] = {}
    requests = pods.effective(pod)
    for node, refusal in refusals.items():
        for reason in refusal.reasons:
            groups.setdefault(reason, {}).setdefault(_particular(pod, requests, node, reason), []).append(node.name)
    return groups


def _particular(pod: Object, requests: dict[str, int], node: NodeInfo, reason: str) -> str:
    if (resource := reason.removeprefix("Insufficient ")) in requests:
        short = requests[resource] + node.requested[resource] - node.allocatable.get(resource, 0)
        return f"{amounts.rounded(resource, short)} short" if short > 0 else "kept for a pod that has preempted others"
    if "untolerated taint" in reason and (taint := placement.untolerated_taint(pod, node.node)):
        return placement.taint_text(taint)
    if "Pod's node affinity/selector" in reason:
        wanted, labels = pod["spec"].get("nodeSelector", {}), node.node["metadata"].get("labels", {})
        missing = [f"{key}={value}" for key, value in wanted.items() if labels.get(key) != value]
        return f"no label {', '.join(missing)}" if missing else ""
    return ""
