"""What the page shows of the whole cluster. It reads nodes, pods and the journal, and so holds no Secret's data."""

import contextlib
import itertools
from collections import Counter, defaultdict

from fakecp.api import conditions, meta, quantity
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import NODE_METRICS, NODES, PODS
from fakecp.control.explain import story
from fakecp.control.plane import ControlPlane
from fakecp.domain import pods
from fakecp.gocompat import times

TIMELINE_LENGTH = 300
RESOURCES = ("cpu", "memory")


async def of(plane: ControlPlane) -> Object:
    used: dict[str, dict[str, int]] = {}
    # Without the hosted kubelet nothing is measured.
    with contextlib.suppress(StatusError):
        used = {
            meta.name(each): quantity.amounts(each["usage"]) for each in await plane.client.fetch_list(NODE_METRICS)
        }
    requested: defaultdict[str, Counter[str]] = defaultdict(Counter)
    every_pod = plane.client.list(PODS)
    for pod in (pod for pod in every_pod if not pods.is_finished(pod)):
        requested[pods.node_name(pod)].update(pods.effective(pod))
    shown = (each for each in reversed(plane.journal.decisions) if each.kind in (PODS.kind, NODES.kind))
    return {
        "preset": plane.preset,
        "now": times.timestamp(plane.clock.now()),
        "nodes": [
            _node(node, requested[meta.name(node)], used.get(meta.name(node))) for node in plane.client.list(NODES)
        ],
        "pods": [_tile(pod) for pod in every_pod],
        "timeline": [
            story.entry(each) | {name: getattr(each, name) for name in ("kind", "namespace", "name", "uid")}
            for each in itertools.islice(shown, TIMELINE_LENGTH)
        ],
    }


def _node(node: Object, requested: Counter[str], used: dict[str, int] | None) -> Object:
    allocatable = quantity.amounts(node["status"].get("allocatable"))
    troubles = [each["type"] for each in conditions.of(node) if each["type"] != "Ready" and each["status"] == "True"]
    return {
        "name": meta.name(node),
        "troubles": troubles if conditions.is_true(node, "Ready") else ["NotReady", *troubles],
        "taints": [f"{taint['key']}:{taint['effect']}" for taint in node["spec"].get("taints", ())],
        **{
            name: {"allocatable": allocatable.get(name, 0), "requested": requested[name], "used": used and used[name]}
            for name in RESOURCES
        },
    }


def _tile(pod: Object) -> Object:
    state = story.state_of(pod)
    identity = {**meta.key(pod)._asdict(), "uid": meta.uid(pod)}
    return identity | {"node": pods.node_name(pod), "state": state, "group": _group(pod, state)}


def _group(pod: Object, state: str) -> str:
    if pods.is_finished(pod):
        return pods.phase(pod).lower()
    if meta.is_deleting(pod):
        return "terminating"
    if pods.is_ready(pod):
        return "ready"
    return "failed" if any(word in state for word in ("BackOff", "Err", "OOM")) else "pending"
