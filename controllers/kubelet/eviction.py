"""Which pod goes when a node is short of something or a pod overruns its storage, and what it is told."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fakecp.api import meta, quantity
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import thresholds
from fakecp.controllers.kubelet.containers import Role
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.pressure import Level
from fakecp.controllers.kubelet.thresholds import SIGNALS, Threshold
from fakecp.domain import pods

STORAGE = "ephemeral-storage"


class Standing(NamedTuple):
    """A pod's place in the ranking: the lowest goes first."""

    within_request: bool
    priority: int
    headroom: int
    key: meta.ObjectKey


def ranked(candidates: Iterable[PodState], signal: str, *, separate_imagefs: bool) -> list[PodState]:
    """A pod that has no sandbox yet has no stats either, and comes first wherever usage is compared."""

    def place(state: PodState) -> tuple[int, bool, Standing]:
        has_stats = state.has_sandbox or pods.phase(state.pod) == "Running"
        ahead_of_usage = pods.priority(state.pod) if SIGNALS[signal].resource == "pids" else 0
        return ahead_of_usage, has_stats, standing(state, signal, separate_imagefs=separate_imagefs)

    return sorted(candidates, key=place)


def standing(state: PodState, signal: str, *, separate_imagefs: bool) -> Standing:
    resource, use, priority = SIGNALS[signal].resource, state.use, pods.priority(state.pod)
    if resource == "pids":
        return Standing(False, priority, -use.pids, state.key)
    if resource == "memory":
        headroom = ranking_request(state.allocated, "memory") - use.memory
        return Standing(headroom >= 0, priority, headroom, state.key)
    layers = not separate_imagefs or signal.startswith("imagefs")
    others = not separate_imagefs or signal.startswith("nodefs")
    request = ranking_request(state.allocated, STORAGE)
    if resource == "inodes":
        # Upstream takes a number of bytes from a number of inodes here.
        return Standing(not use.inodes * layers, priority, request - use.inodes * layers, state.key)
    headroom = request - use.layer * layers - (use.logs + state.local_volume_bytes) * others
    return Standing(headroom >= 0, priority, headroom, state.key)


def for_journal(ranking: Iterable[PodState], signal: str, *, separate_imagefs: bool) -> list[Object]:
    """The numbers behind a ranking. The stories of the pods that it spared are told from them too."""
    return [
        {
            "pod": str(state.key),
            "uid": state.uid,
            "priority": pods.priority(state.pod),
            "overRequest": -standing(state, signal, separate_imagefs=separate_imagefs).headroom,
            "critical": pods.is_critical(state.pod),
        }
        for state in ranking
    ]


def ranking_request(pod: Object, resource: str) -> int:
    """The effective request, except that overhead alone is none, and pod-level resources hide the containers'."""
    pod_level = pods.declared(pod["spec"], "requests")
    if resource in pods.QOS_RESOURCES and (pod_level or pods.declared(pod["spec"], "limits")):
        stated = pod_level.get(resource)
    else:
        stated = pods.container_total(pod, "requests").get(resource)
    return pods.effective(pod)[resource] if stated else 0


def explain(state: PodState, threshold: Threshold, level: Level) -> tuple[str, Object]:
    """The pod's message, and the annotations of its event."""
    resource = SIGNALS[threshold.signal].resource
    spell = quantity.of_bytes if resource in ("memory", STORAGE) else quantity.of_units
    line = thresholds.resolve(threshold.level, level.capacity)
    message = f"The node was low on resource: {resource}. "
    message += f"Threshold quantity: {line}, available: {spell(level.available)}. "
    complaint = "{} was using {}, request is {}, has larger consumption of " + f"{resource}. "
    pod_request = meta.dig(state.pod, "spec", "resources", "requests", "memory")
    if resource == "memory" and pod_request and state.use.memory > quantity.parse(pod_request).value:
        message += complaint.format(f"Pod {state.key.name}", spell(state.use.memory), pod_request)
    offenders = list(_above_request(state, resource))
    message += "".join(complaint.format(f"Container {name}", used, request) for name, used, request in offenders)
    return message, {
        "offending_containers": ",".join(name for name, _, _ in offenders),
        "offending_containers_usage": ",".join(used for _, used, _ in offenders),
        "starved_resource": resource,
    }


def _above_request(state: PodState, resource: str) -> Iterator[tuple[str, str, str]]:
    for container in state.containers.values():
        use = state.use_of(container)
        used = {"memory": use.memory, STORAGE: use.layer + use.logs}.get(resource, 0)
        request = meta.dig(container.spec, "resources", "requests", resource) or "0"
        if container.is_running and used > quantity.parse(request).value:
            yield container.name, str(quantity.of_bytes(used)), request


def storage_violation(state: PodState, *, separate_imagefs: bool) -> str | None:
    """The message for a pod that is over a limit of its own."""
    if not state.script.values:
        return None
    for volume, used in state.volume_use():
        limit = meta.dig(volume, "emptyDir", "sizeLimit")
        if limit and 0 < quantity.parse(limit).value < used:
            return f"Usage of EmptyDir volume {quote(volume['name'])} exceeds the limit {quote(limit)}. "
    total = pods.effective(state.allocated, "limits").get(STORAGE)
    if total is not None and state.use.layer + state.use.logs + state.local_volume_bytes > total:
        return f"Pod ephemeral local storage usage exceeds the total limit of containers {_summed(state, total)}. "
    for container in state.having(Role.REGULAR):
        use, limit = state.use_of(container), meta.dig(container.spec, "resources", "limits", STORAGE)
        if limit and 0 < quantity.parse(limit).value < use.logs + (0 if separate_imagefs else use.layer):
            return f"Container {container.name} exceeded its local ephemeral storage limit {quote(limit)}. "
    return None


def _summed(state: PodState, total: int) -> quantity.Quantity:
    """A sum of quantities is spelt like the first of them."""
    members = [*state.having(Role.REGULAR), *state.having(Role.INIT, Role.SIDECAR)]
    first = next(filter(None, (meta.dig(each.spec, "resources", "limits", STORAGE) for each in members)), "0")
    return quantity.Quantity(total * quantity.NANO, quantity.parse(first).notation)
