"""A pod's row in `kubectl get`."""

from typing import Any

from fakecp.api import conditions, meta, pods, times
from fakecp.api.meta import Object
from fakecp.kinds.strategy import age


def cells(pod: Object, now: float) -> list[Any]:
    spec, status = pod["spec"], pod["status"]
    sidecars = {container["name"] for container in spec.get("initContainers", ()) if pods.is_sidecar(container)}
    init_statuses = status.get("initContainerStatuses", [])
    lasting = [s for s in init_statuses if s["name"] in sidecars] + status.get("containerStatuses", [])
    initializing = None if conditions.is_true(pod, "Initialized") else _init_reason(pod, sidecars)
    ready = sum(1 for container in lasting if container["ready"] and "running" in container["state"])
    gates = [conditions.is_true(pod, gate["conditionType"]) for gate in spec.get("readinessGates", ())]
    return [
        meta.name(pod),
        f"{ready}/{len(spec['containers']) + len(sidecars)}",
        _deletion_reason(pod) or initializing or _reason(pod),
        _restarts(init_statuses if initializing else lasting, now),
        age(pod, now),
        status.get("podIP", "<none>"),
        spec.get("nodeName", "<none>"),
        status.get("nominatedNodeName", "<none>"),
        f"{sum(gates)}/{len(gates)}" if gates else "<none>",
    ]


def _deletion_reason(pod: Object) -> str | None:
    if not meta.is_deleting(pod):
        return None
    return "Unknown" if pod["status"].get("reason") == "NodeLost" else None if pods.is_finished(pod) else "Terminating"


def _ending(terminated: Object) -> str:
    fallback = f"Signal:{terminated['signal']}" if "signal" in terminated else f"ExitCode:{terminated['exitCode']}"
    return terminated.get("reason") or fallback


def _init_reason(pod: Object, sidecars: set[str]) -> str | None:
    for done, container in enumerate(pod["status"].get("initContainerStatuses", ())):
        terminated, waiting = container["state"].get("terminated"), meta.dig(container, "state", "waiting", "reason")
        if (terminated and terminated["exitCode"] == 0) or (container["name"] in sidecars and container.get("started")):
            continue
        if terminated:
            return f"Init:{_ending(terminated)}"
        if waiting and waiting != "PodInitializing":
            return f"Init:{waiting}"
        return f"Init:{done}/{len(pod['spec'].get('initContainers', ()))}"
    return None


def _reason(pod: Object) -> str:
    reason: str = pod["status"].get("reason") or pods.phase(pod)
    if (conditions.find(conditions.of(pod), "PodScheduled") or {}).get("reason") == "SchedulingGated":
        reason = "SchedulingGated"
    running = False
    for container in reversed(pod["status"].get("containerStatuses", ())):
        state = container["state"]
        if waiting := meta.dig(state, "waiting", "reason"):
            reason = waiting
        elif "terminated" in state:
            reason = _ending(state["terminated"])
        else:
            running |= container["ready"] and "running" in state
    if reason == "Completed" and running:
        return "Running" if pods.is_ready(pod) else "NotReady"
    return reason


def _restarts(statuses: list[Object], now: float) -> str:
    count = sum(status["restartCount"] for status in statuses)
    latest = max((meta.dig(s, "lastState", "terminated", "finishedAt") or "" for s in statuses), default="")
    return f"{count} ({times.age(latest, now)} ago)" if count and latest else str(count)
