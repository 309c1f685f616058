"""A Deployment's counts and conditions. No I/O."""

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.controllers.workloads.rollout import Rollout, counted, size
from fakecp.gocompat import times

NO_DEADLINE = 2**31 - 1
COMPLETED, TIMED_OUT, PAUSED = "NewReplicaSetAvailable", "ProgressDeadlineExceeded", "DeploymentPaused"


def has_deadline(deployment: Object) -> bool:
    return bool(deployment["spec"].get("progressDeadlineSeconds", NO_DEADLINE) != NO_DEADLINE)


def progress(status: Object) -> Condition:
    return conditions.named({"status": status}, "Progressing")


def with_condition(status: Object, condition: Condition, now: str, *, refresh: bool = False) -> Object:
    """A condition that keeps its status and reason stays as it is, unless it is refreshed."""
    current = status.get("conditions", [])
    before = conditions.find(current, condition["type"])
    if (
        before
        and not refresh
        and (before["status"], before.get("reason")) == (condition["status"], condition["reason"])
    ):
        return status
    stamped = conditions.stamped(current, {**condition, "lastUpdateTime": now}, now)
    return status | {"conditions": [*_without(status, condition["type"])["conditions"], stamped]}


def with_progress(status: Object, state: str, reason: str, message: str, now: str, *, refresh: bool = False) -> Object:
    condition: Condition = {"type": "Progressing", "status": state, "reason": reason, "message": message}
    return with_condition(status, condition, now, refresh=refresh)


def _without(status: Object, name: str) -> Object:
    return status | {"conditions": [each for each in status.get("conditions", ()) if each["type"] != name]}


def with_pause(deployment: Object, now: str) -> Object:
    """Time spent paused does not count against the deadline."""
    status: Object = deployment["status"]
    reason, paused = progress(status).get("reason"), deployment["spec"].get("paused", False)
    if not has_deadline(deployment) or reason == TIMED_OUT or paused == (reason == PAUSED):
        return status
    word = "paused" if paused else "resumed"
    return with_progress(status, "Unknown", f"Deployment{word.capitalize()}", f"Deployment is {word}", now)


def counts(rollout: Rollout, now: str) -> Object:
    deployment, available = rollout.deployment, counted("availableReplicas", rollout.sets)
    status = deployment["status"] | {
        "observedGeneration": deployment["metadata"]["generation"],
        "replicas": counted("replicas", rollout.sets),
        "updatedReplicas": counted("replicas", [rollout.new] if rollout.new else []),
        "readyReplicas": counted("readyReplicas", rollout.sets),
        "availableReplicas": available,
        "unavailableReplicas": max(sum(map(size, rollout.sets)) - available, 0),
    }
    enough = available >= rollout.wanted - rollout.max_unavailable
    condition: Condition = {
        "type": "Available",
        "status": str(enough),
        "reason": "MinimumReplicasAvailable" if enough else "MinimumReplicasUnavailable",
        "message": f"Deployment {'has' if enough else 'does not have'} minimum availability.",
    }
    return with_condition(status, condition, now)


def is_complete(deployment: Object, status: Object) -> bool:
    fields = ("updatedReplicas", "replicas", "availableReplicas")
    observed = status.get("observedGeneration", 0) >= deployment["metadata"]["generation"]
    return observed and all(status.get(name, 0) == size(deployment) for name in fields)


def deadline(deployment: Object, status: Object) -> float | None:
    """When the rollout times out unless it moves on."""
    current = progress(status)
    if (
        not has_deadline(deployment)
        or not current.get("lastUpdateTime")
        or current.get("reason") in (COMPLETED, TIMED_OUT)
    ):
        return None
    return times.parse_timestamp(current["lastUpdateTime"]) + int(deployment["spec"]["progressDeadlineSeconds"])


def of_rollout(rollout: Rollout, now: float) -> Object:
    timestamp = times.timestamp(now)
    status = counts(rollout, timestamp)
    status = _judged(rollout, status, now) if has_deadline(rollout.deployment) else _without(status, "Progressing")
    failures = (conditions.find(conditions.of(each), "ReplicaFailure") for each in reversed(rollout.sets))
    failure = next(filter(None, failures), None)
    return with_condition(status, failure, timestamp) if failure else _without(status, "ReplicaFailure")


def _judged(rollout: Rollout, status: Object, now: float) -> Object:
    deployment, timestamp = rollout.deployment, times.timestamp(now)
    if status["replicas"] == status["updatedReplicas"] and progress(status).get("reason") == COMPLETED:
        return status
    named = rollout.new or deployment
    subject = f'{named["kind"]} "{meta.name(named)}"'
    if is_complete(deployment, status):
        return with_progress(status, "True", COMPLETED, f"{subject} has successfully progressed.", timestamp)
    if _has_moved(deployment["status"], status):
        return with_progress(status, "True", "ReplicaSetUpdated", f"{subject} is progressing.", timestamp, refresh=True)
    if (due := deadline(deployment, status)) is not None and due <= now:
        return with_progress(status, "False", TIMED_OUT, f"{subject} has timed out progressing.", timestamp)
    return status


def _has_moved(before: Object, after: Object) -> bool:
    old_before, old_after = (each.get("replicas", 0) - each.get("updatedReplicas", 0) for each in (before, after))
    growing = ("updatedReplicas", "readyReplicas", "availableReplicas")
    return old_after < old_before or any(after[name] > before.get(name, 0) for name in growing)
