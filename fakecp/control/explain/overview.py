"""What the page shows of the whole cluster."""

import contextlib
from collections import Counter, defaultdict

from fakecp.api import conditions, meta, quantity
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import NODE_METRICS, NODES, PODS
from fakecp.control.explain import naming, symptoms
from fakecp.control.explain.causes import MAX_DEPTH, Causes
from fakecp.control.explain.naming import Ref
from fakecp.control.explain.story import Stories
from fakecp.control.explain.view import View
from fakecp.control.plane import ControlPlane
from fakecp.domain import placement, pods
from fakecp.gocompat import times

RESOURCES = ("cpu", "memory")

Usage = dict[str, dict[str, int]]


async def usage(plane: ControlPlane) -> Usage:
    """By node. Without the hosted kubelet nothing is measured."""
    with contextlib.suppress(StatusError):
        return {
            meta.name(each): quantity.amounts(each["usage"]) for each in await plane.client.fetch_list(NODE_METRICS)
        }
    return {}


def of(causes: Causes, stories: Stories, used: Usage) -> Object:
    view = causes.view
    requested: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for pod in (pod for pod in view.all(PODS) if not pods.is_finished(pod)):
        requested[pods.node_name(pod)].update(pods.effective(pod))
    nodes = sorted(view.all(NODES), key=lambda node: naming.natural(meta.name(node)))
    return {
        "preset": view.plane.preset,
        "now": times.timestamp(view.plane.clock.now()),
        "unhealthy": [stories.brief(ref) for ref, _ in causes.unhealthy()],
        "workloads": [stories.brief(ref) | {"preset": not view.is_new(ref)} for ref in workloads(view)],
        "nodes": [_node(node, requested[meta.name(node)], used.get(meta.name(node))) for node in nodes],
        "pods": [_tile(pod, view) for pod in view.all(PODS)],
    }


def workloads(view: View) -> list[Ref]:
    """Custom resources, and the workloads that are no part of another. Those made since the start come first."""

    def is_listed(ref: Ref, obj: Object) -> bool:
        owners = (each["kind"] for each in meta.owners(obj) if each["uid"] in view.by_uid)
        return view.is_custom(ref) or (ref.kind in symptoms.WORKLOADS and not set(owners) & set(symptoms.WORKLOADS))

    listed = (ref for ref, obj in view.objects.items() if is_listed(ref, obj))
    return sorted(listed, key=lambda ref: (not view.is_new(ref), naming.natural(str(ref.key)), ref.kind))


def _node(node: Object, requested: Counter[str], used: dict[str, int] | None) -> Object:
    allocatable = quantity.amounts(node["status"].get("allocatable"))
    troubles = [
        each["type"] for each in symptoms.conditions_of(node) if each["type"] != "Ready" and symptoms.is_bad(each)
    ]
    return {
        "id": Ref.to(node).id,
        "troubles": troubles if conditions.is_true(node, "Ready") else ["NotReady", *troubles],
        "taints": list(map(placement.taint_text, placement.taints(node))),
        **{
            name: {"allocatable": allocatable.get(name, 0), "requested": requested[name], "used": used and used[name]}
            for name in RESOURCES
        },
    }


def _tile(pod: Object, view: View) -> Object:
    state, workload = symptoms.state(pod, custom=False), pod
    for _ in range(MAX_DEPTH):
        owner = view.by_uid.get(meta.controller_uid(workload) or "")
        if (
            owner is None
            or owner["kind"] == "Node"
            or (workload is not pod and owner["kind"] not in symptoms.WORKLOADS)
        ):
            break
        workload = owner
    placed = {"id": Ref.to(pod).id, "node": pods.node_name(pod), "workload": Ref.to(workload).id}
    return placed | {"state": state, "group": _group(pod, state)}


def _group(pod: Object, state: str) -> str:
    if pods.is_finished(pod):
        return pods.phase(pod).lower()
    if meta.is_deleting(pod):
        return "terminating"
    if pods.is_ready(pod):
        return "ready"
    if any(word in state for word in ("BackOff", "Err", "OOM", "Invalid")):
        return "failed"
    return "unready" if pods.phase(pod) == "Running" else "pending"
