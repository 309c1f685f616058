"""Whether a node takes a pod that was bound to it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fakecp.api import conditions, meta
from fakecp.controllers.kubelet import node_status, sysctls
from fakecp.controllers.kubelet.containers import Role
from fakecp.controllers.kubelet.cpus import CPUs
from fakecp.controllers.kubelet.node_state import OS_LABEL, NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.domain import placement, pods

_FIRST = ("pods", "cpu", "memory", "ephemeral-storage")
_MEMORY_TAINT = {"key": placement.MEMORY_PRESSURE_TAINT, "effect": "NoSchedule"}
_QOS_ORDER = ("BestEffort", "Burstable", "Guaranteed")


class Rejection(NamedTuple):
    reason: str
    text: str


class Shortage(NamedTuple):
    resource: str
    requested: int
    used: int
    capacity: int

    def __str__(self) -> str:
        numbers = f"requested: {self.requested}, used: {self.used}, capacity: {self.capacity}"
        return f"Node didn't have enough resource: {self.resource}, {numbers}"


def judge(state: PodState, node: NodeState) -> Rejection | list[PodState]:
    """A rejection, or else the pods that have to make room for this one."""
    rejection = _pressure(state, node) or _sysctls(state, node) or assign_cpus(state, node)
    if rejection := rejection or _operating_system(state, node):
        return rejection
    lacking, misplaced = shortages(state.requests, node, state), _placement(state, node)
    if lacking and pods.is_critical(state.pod):
        return misplaced or _victims(state, node, lacking)
    return Rejection(f"OutOf{lacking[0].resource}", str(lacking[0])) if lacking else misplaced or []


def shortages(requests: Mapping[str, int], node: NodeState, asking: PodState) -> list[Shortage]:
    """A resource that the node does not list is none of the kubelet's business."""
    found = []
    others = [each.requests for each in node.pods.values() if each is not asking]
    for name in (*_FIRST, *sorted(requests.keys() - set(_FIRST))):
        if requests.get(name) and (name in node.allocatable_amounts or name.startswith("hugepages-")):
            used, capacity = sum(each.get(name, 0) for each in others), node.allocatable_amounts.get(name, 0)
            if used + requests[name] > capacity:
                found.append(Shortage(name, requests[name], used, capacity))
    return found


def assign_cpus(state: PodState, node: NodeState) -> Rejection | None:
    """The static CPU manager's part. What an init container had is there again for those after it."""
    static = node.config.cpu_manager_policy == "static" and not node.is_windows
    if not static or "resources" in state.pod["spec"] or pods.qos_class(state.pod) != "Guaranteed":
        return None
    free = node.shared_cpus - node.reserved_cpus
    assigned: dict[str, CPUs] = {}
    for container in state.having(Role.INIT, Role.SIDECAR, Role.REGULAR):
        count, fraction = divmod(pods.declared(container.spec, "requests").get("cpu", 0), 1000)
        if fraction or not count:
            continue
        if count > len(free):
            cause = f"not enough cpus available to satisfy request: requested={count}, available={len(free)}"
            return Rejection("UnexpectedAdmissionError", f"Allocate failed due to {cause}, which is unexpected")
        assigned[container.name] = node.topology.take(free, count)
        if container.role is not Role.INIT:
            free -= assigned[container.name]
    state.exclusive_cpus = assigned
    return None


def _pressure(state: PodState, node: NodeState) -> Rejection | None:
    reported = {each for each in node_status.PRESSURES if node.is_foreign and conditions.is_true(node.node, each)}
    holding = [each for each in node_status.PRESSURES if each in reported | node.pressure.conditions()]
    if not holding or pods.is_critical(state.pod):
        return None
    if holding == ["MemoryPressure"] and (
        pods.qos_class(state.pod) != "BestEffort" or placement.tolerates(state.pod, _MEMORY_TAINT)
    ):
        return None
    return Rejection("Evicted", f"The node had condition: [{' '.join(holding)}]. ")


def _sysctls(state: PodState, node: NodeState) -> Rejection | None:
    """A node copied from another cluster does not say which it allows."""
    text = sysctls.refusal(state.pod, node.config.allowed_unsafe_sysctls) if node.has_own_runtime else None
    return Rejection("SysctlForbidden", text) if text else None


def _operating_system(state: PodState, node: NodeState) -> Rejection | None:
    if meta.labels(state.pod).get(OS_LABEL, node.os) != node.os:
        text = "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label"
        return Rejection("PodOSSelectorNodeLabelDoesNotMatch", text)
    if (meta.dig(state.pod, "spec", "os", "name") or node.os) != node.os:
        return Rejection("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS")
    return None


def _placement(state: PodState, node: NodeState) -> Rejection | None:
    def failures() -> Iterator[tuple[str, str]]:
        if not placement.selects_node(state.pod, node.node):
            yield "NodeAffinity", "node(s) didn't match Pod's node affinity/selector"
        wanted = placement.host_ports(state.pod)
        if wanted and any(placement.ports_collide(wanted, placement.host_ports(p.pod)) for p in node.pods.values()):
            yield "NodePorts", "node(s) didn't have free ports for the requested pod ports"
        if not pods.is_static(state.pod) and placement.untolerated_taint(state.pod, node.node, ("NoExecute",)):
            yield "TaintToleration", "node(s) had taints that the pod didn't tolerate"

    return next((Rejection(name, f"Predicate {name} failed: {detail}") for name, detail in failures()), None)


def _victims(state: PodState, node: NodeState, lacking: list[Shortage]) -> Rejection | list[PodState]:
    """For a critical pod. A better QoS class gives up only what the worse ones together cannot."""
    need = {each.resource: each.used + each.requested - each.capacity for each in lacking}
    lesser = [
        other
        for other in node.pods.values()
        if not pods.is_critical(other.pod) or pods.priority(other.pod) < pods.priority(state.pod)
    ]
    if left := _remaining(need, lesser):
        listed = "".join(f"(res: {name}, q: {amount}), " for name, amount in left.items())
        text = (
            "Unexpected error while attempting to recover from admission failure: preemption: error finding a set of "
            f"pods to preempt: no set of running pods found to reclaim resources: [{listed}]"
        )
        return Rejection("UnexpectedAdmissionError", text)
    classes = [[each for each in lesser if pods.qos_class(each.pod) == qos] for qos in _QOS_ORDER]
    chosen: list[PodState] = []
    while classes:
        candidates = classes.pop()
        others = [each for worse in classes for each in worse]
        while left := _remaining(need, [*chosen, *others]):
            chosen.append(closest := min(candidates, key=lambda each: _distance(left, each)))
            candidates.remove(closest)
    return chosen


def _remaining(need: dict[str, int], gone: Iterable[PodState]) -> dict[str, int]:
    freed = [each.requests for each in gone]
    left = {name: amount - sum(each.get(name, 0) for each in freed) for name, amount in need.items()}
    return {name: amount for name, amount in left.items() if amount > 0}


def _distance(need: dict[str, int], candidate: PodState) -> tuple[float, int, int]:
    """How much would still be lacking; among equals, the smaller pod goes."""
    lacking = sum((amount / need[name]) ** 2 for name, amount in _remaining(need, [candidate]).items())
    return lacking, candidate.requests.get("memory", 0), candidate.requests.get("cpu", 0)
