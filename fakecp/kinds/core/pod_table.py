"""A pod's row in `kubectl get`."""

from typing import Any

from fakecp.api import conditions, meta
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.kinds.strategy import age


def cells(pod: Object, now: float) -> list[Any]:
    spec, status = pod["spec"], pod["status"]
    sidecars = {container["name"] for container in spec.get("initContainers", ()) if pods.is_sidecar(container)}
    reached, init_reason = _init_progress(pod, sidecars)
    beside = [container for container in reached if container["name"] in sidecars]
    ready = sum(1 for one in beside if one["ready"] and one.get("started") and not _succeeded(one))
    if init_reason and not conditions.is_true(pod, "Initialized"):
        reason, restarted = init_reason, reached
    else:
        regular = status.get("containerStatuses", [])
        reason, restarted = _reason(pod, init_reason), beside + regular
        ready += sum(map(_serves, regular))
    gates = [conditions.is_true(pod, gate["conditionType"]) for gate in spec.get("readinessGates", ())]
    return [
        meta.name(pod),
        f"{ready}/{len(spec['containers']) + len(sidecars)}",
        _deletion_reason(pod) or reason,
        _restarts(restarted, now),
        age(pod, now),
        status.get("podIP", "<none>"),
        spec.get("nodeName", "<none>"),
        status.get("nominatedNodeName", "<none>"),
        f"{sum(gates)}/{len(gates)}" if gates else "<none>",
    ]


def row_conditions(pod: Object) -> list[Object]:
    phase = pods.phase(pod)
    message = {"Succeeded": "The pod has completed successfully.", "Failed": "The pod failed."}.get(phase)
    return [{"type": "Completed", "status": "True", "reason": phase, "message": message}] if message else []


def _deletion_reason(pod: Object) -> str | None:
    if not meta.is_deleting(pod):
        return None
    return "Unknown" if pod["status"].get("reason") == "NodeLost" else None if pods.is_finished(pod) else "Terminating"


def _ending(terminated: Object) -> str:
    fallback = f"Signal:{terminated['signal']}" if "signal" in terminated else f"ExitCode:{terminated['exitCode']}"
    return terminated.get("reason") or fallback


def _succeeded(container: Object) -> bool:
    return bool(meta.dig(container, "state", "terminated", "exitCode") == 0)


def _own_reason(container: Object) -> str | None:
    state = container["state"]
    return meta.dig(state, "waiting", "reason") or (_ending(state["terminated"]) if "terminated" in state else None)


def _serves(container: Object) -> bool:
    return container["ready"] and "running" in container["state"] and not _own_reason(container)


def _init_progress(pod: Object, sidecars: set[str]) -> tuple[list[Object], str | None]:
    """The init containers up to the one that holds the pod up, and the reason that it gives."""
    statuses = pod["status"].get("initContainerStatuses", [])
    for done, container in enumerate(statuses):
        if _succeeded(container) or (container["name"] in sidecars and container.get("started")):
            continue
        terminated, reason = container["state"].get("terminated"), meta.dig(container, "state", "waiting", "reason")
        if terminated:
            reason = _ending(terminated)
        elif reason in (None, "PodInitializing"):
            reason = f"{done}/{len(pod['spec'].get('initContainers', ()))}"
        return statuses[: done + 1], f"Init:{reason}"
    return statuses, None


def _reason(pod: Object, init_reason: str | None) -> str:
    statuses = pod["status"].get("containerStatuses", ())
    scheduled = conditions.named(pod, "PodScheduled")
    gated = "SchedulingGated" if scheduled.get("reason") == "SchedulingGated" else None
    reasons = (*map(_own_reason, statuses), init_reason, gated, pod["status"].get("reason"), pods.phase(pod))
    reason = next(filter(None, reasons), "")
    if reason == "Completed" and any(map(_serves, statuses)):
        return "Running" if pods.is_ready(pod) else "NotReady"
    return reason


def _restarts(statuses: list[Object], now: float) -> str:
    count = sum(status["restartCount"] for status in statuses)
    latest = max((meta.dig(s, "lastState", "terminated", "finishedAt") or "" for s in statuses), default="")
    return f"{count} ({times.age(latest, now)} ago)" if count and latest else str(count)
