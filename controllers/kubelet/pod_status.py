"""The status that a kubelet reports for a pod."""

from collections.abc import Iterator

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.kubelet.containers import Container, Role
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.gocompat import times

OWN_CONDITIONS = (
    "PodResizePending",
    "PodResizeInProgress",
    "PodReadyToStartContainers",
    "Initialized",
    "Ready",
    "ContainersReady",
    "PodScheduled",
)
Why = tuple[str, str]
"""The reason and the message of a condition that is False."""


def derive(state: PodState, host_address: str, now: str) -> Object:
    current = phase(state)
    status: Object = state.pod["status"] | _basics(state) | {"phase": current}
    status["conditions"] = _conditions(state, current, now)
    status.pop("nominatedNodeName", None)
    for name, address in (("hostIP", host_address), ("podIP", state.address)):
        if address and status.get(name) != address:
            status |= {name: address, f"{name}s": [{"ip": address}]}
    if state.finished and state.ending and state.ending.reason:
        status |= {"reason": state.ending.reason, "message": state.ending.message}
    initializing = state.having(Role.INIT, Role.SIDECAR)
    idle_reason = "PodInitializing" if initializing else "ContainerCreating"
    next_up = state.having(Role.REGULAR) if state.is_initialized else state.unfinished_init()[:1]
    for group, members in (
        ("initContainerStatuses", initializing),
        ("containerStatuses", sorted(state.having(Role.REGULAR), key=lambda each: each.name)),
        ("ephemeralContainerStatuses", state.having(Role.EPHEMERAL)),
    ):
        meta.put(status, group, [each.status(idle_reason, lost=state.finished and each in next_up) for each in members])
    return status


def rejected(state: PodState, reason: str, text: str) -> Object:
    kept = {name: value for name, value in state.pod["status"].items() if name == "qosClass"}
    return kept | _basics(state) | {"phase": "Failed", "reason": reason, "message": f"Pod was rejected: {text}"}


def phase(state: PodState) -> str:
    regular = state.having(Role.REGULAR)
    if state.finished:
        failed = (state.ending and state.ending.reason) or any(each.final_code != 0 for each in regular)
        return "Failed" if failed else "Succeeded"
    return "Running" if all(each.run for each in regular) else "Pending"


def _basics(state: PodState) -> Object:
    return {"startTime": times.timestamp(state.started_at)} | _observed(state)


def _observed(state: PodState) -> Object:
    generation = state.pod["metadata"].get("generation")
    return {"observedGeneration": generation} if generation else {}


def _conditions(state: PodState, current_phase: str, now: str) -> list[Condition]:
    previous, ending = conditions.of(state.pod), state.ending
    others = [each for each in previous if each["type"] not in OWN_CONDITIONS]

    def observed(condition: Condition) -> Condition:
        condition = {**condition, "lastProbeTime": None}
        if generation := meta.of(state.pod).get("generation"):
            condition["observedGeneration"] = generation
        return condition

    if state.finished and ending and ending.disruption:
        disruption = _condition("DisruptionTarget", True, "TerminationByKubelet", ending.message)
        others = conditions.updated(others, observed(disruption), now)
    resizing = [state.resize_condition] if state.resize_condition and not state.finished else []
    own = [*resizing, *_own_conditions(state, current_phase)]
    return others + [conditions.stamped(previous, observed(each), now) for each in own]


def _own_conditions(state: PodState, current_phase: str) -> Iterator[Condition]:
    yield _condition("PodReadyToStartContainers", state.has_sandbox)
    if state.is_initialized:
        yield _condition("Initialized", True, "PodCompleted" if current_phase == "Succeeded" else "")
    else:
        message = f"containers with incomplete status: {_names(state.unfinished_init())}"
        yield _condition("Initialized", False, "ContainersNotInitialized", message)
    unready = _why_containers_are_unready(state, current_phase)
    for kind, why in (("Ready", unready or _why_gates_are_shut(state.pod)), ("ContainersReady", unready)):
        yield _condition(kind, False, *why) if why else _condition(kind, True)
    yield _condition("PodScheduled", True)


def _why_containers_are_unready(state: PodState, current_phase: str) -> Why | None:
    if state.finished:
        return "PodCompleted" if current_phase == "Succeeded" else "PodFailed", ""
    unready = [each for each in state.having(Role.SIDECAR, Role.REGULAR) if not each.ready]
    return ("ContainersNotReady", f"containers with unready status: {_names(unready)}") if unready else None


def _why_gates_are_shut(pod: Object) -> Why | None:
    messages = []
    for gate in pod["spec"].get("readinessGates", ()):
        name, found = quote(gate["conditionType"]), conditions.find(conditions.of(pod), gate["conditionType"])
        if found is None:
            messages.append(f"corresponding condition of pod readiness gate {name} does not exist.")
        elif found["status"] != "True":
            messages.append(f'the status of pod readiness gate {name} is not "True", but {found["status"]}')
    return ("ReadinessGatesNotReady", ", ".join(messages)) if messages else None


def _condition(kind: str, holds: bool, reason: str = "", message: str = "") -> Condition:
    condition: Condition = {"type": kind, "status": str(holds)}
    if reason:
        condition["reason"] = reason
    if message:
        condition["message"] = message
    return condition


def _names(members: list[Container]) -> str:
    return f"[{' '.join(each.name for each in members)}]"
