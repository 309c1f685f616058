"""The filters and scores that depend on one node and its residents alone."""

from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.state import NodeInfo, PodInfo
from fakecp.domain import placement

MAX_SCORE = 100
PACKING, NO_SCORING = "HighNodeUtilization", "NoScoring"
"""Profiles of OpenShift's Scheduler. Without the first, what CompactAndScale evicts would come straight back."""
PACKING_WEIGHT = 5
CORDON = {"key": placement.UNSCHEDULABLE_TAINT, "effect": "NoSchedule"}
NOT_NAMED = Refusal(("node(s) didn't satisfy plugin(s) [NodeAffinity]",))


class Verdict(NamedTuple):
    refusal: Refusal | None
    resources: int = 0
    """NodeResourcesFit (least allocated) plus NodeResourcesBalancedAllocation; when packing, most allocated alone."""
    disliked_taints: int = 0
    preference: int = 0


def judge(pod: PodInfo, node: NodeInfo, profile: str) -> Verdict:
    if refusal := _refusal(pod, node):
        return Verdict(refusal)
    soft = [taint for taint in placement.taints(node.node) if taint["effect"] == "PreferNoSchedule"]
    disliked = sum(not placement.tolerates(pod.pod, taint) for taint in soft)
    room = _room(pod, node)
    resources = PACKING_WEIGHT * (MAX_SCORE - room) if profile == PACKING else room + _balance(pod, node)
    return Verdict(None, resources, disliked, placement.preference(pod.pod, node.node))


def named_nodes(pod: Object) -> set[str] | None:
    """The only nodes that a pod's affinity allows, if it lists them by name as a DaemonSet's pods do."""
    terms = meta.dig(pod["spec"], "affinity", "nodeAffinity", placement.REQUIRED, "nodeSelectorTerms") or ()
    names: set[str] = set()
    for term in terms:
        listed = [set(each["values"]) for each in term.get("matchFields", ()) if each["operator"] == "In"]
        if not listed:
            return None
        names |= set.intersection(*listed)
    return names if terms else None


def _refusal(pod: PodInfo, node: NodeInfo) -> Refusal | None:
    if node.node["spec"].get("unschedulable") and not placement.tolerates(pod.pod, CORDON):
        return Refusal(("node(s) were unschedulable",))
    if placement.untolerated_taint(pod.pod, node.node):
        return Refusal(("node(s) had untolerated taint(s)",))
    if not placement.selects_node(pod.pod, node.node):
        return Refusal(("node(s) didn't match Pod's node affinity/selector",))
    if pod.ports and placement.ports_collide(pod.ports, node.ports):
        return Refusal(("node(s) didn't have free ports for the requested pod ports",), resolvable=True)
    if short := placement.insufficient(pod.requests, node.requested, node.allocatable):
        reasons = tuple("Too many pods" if name == "pods" else f"Insufficient {name}" for name in short)
        return Refusal(reasons, resolvable=all(pod.requests[name] <= node.allocatable.get(name, 0) for name in short))
    return None


def _room(pod: PodInfo, node: NodeInfo) -> int:
    scores = [
        max(total - node.scored_requested[name] - amount, 0) * MAX_SCORE // total
        for name, amount in pod.scored_requests.items()
        if (total := node.allocatable.get(name))
    ]
    return sum(scores) // len(scores) if scores else 0


def _balance(pod: PodInfo, node: NodeInfo) -> int:
    if not (pod.requests.get("cpu") or pod.requests.get("memory")):
        return 0
    shares = [
        min((node.requested[name] + pod.requests.get(name, 0)) / total, 1)
        for name in ("cpu", "memory")
        if (total := node.allocatable.get(name))
    ]
    return int((1 - (max(shares) - min(shares)) / 2) * MAX_SCORE) if shares else MAX_SCORE
