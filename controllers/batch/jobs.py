"""Facts about a Job and its pods. No I/O."""

from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.gocompat import times

TRACKING = "batch.kubernetes.io/job-tracking"
"""The finalizer that keeps a pod until its Job has counted it."""
OWN_MANAGER = "kubernetes.io/job-controller"
FIRST_BACK_OFF_SECONDS, MAX_BACK_OFF_SECONDS = 10, 600


def true_condition(job: Object, *names: str) -> Condition | None:
    return next((each for each in conditions.of(job) if each["type"] in names and each["status"] == "True"), None)


def ending(job: Object) -> Condition | None:
    return true_condition(job, "Complete", "Failed")


def is_ours(job: Object) -> bool:
    return bool(job["spec"].get("managedBy", OWN_MANAGER) == OWN_MANAGER)


def is_indexed(job: Object) -> bool:
    return bool(job["spec"].get("completionMode") == "Indexed")


def waits_for_terminating(job: Object) -> bool:
    return job["spec"].get("podReplacementPolicy") == "Failed" or "podFailurePolicy" in job["spec"]


def is_tracked(pod: Object) -> bool:
    return TRACKING in meta.finalizers(pod)


def is_terminating(pod: Object) -> bool:
    return meta.is_deleting(pod) and not pods.is_finished(pod)


def has_failed(job: Object, pod: Object) -> bool:
    return pods.phase(pod) == "Failed" or (is_terminating(pod) and not waits_for_terminating(job))


def container_statuses(pod: Object) -> Iterable[Object]:
    return (*pod["status"].get("containerStatuses", ()), *pod["status"].get("initContainerStatuses", ()))


def finished_at(pod: Object) -> float:
    """By its containers, or else by the best guess that the pod allows."""
    ends = [meta.dig(each, "state", "terminated", "finishedAt") for each in container_statuses(pod)]
    ready = conditions.named(pod, "Ready")
    if ends and all(ends):
        return times.parse_timestamp(max(ends))
    if ready.get("status") == "False" and ready.get("lastTransitionTime"):
        return times.parse_timestamp(ready["lastTransitionTime"])
    metadata = pod["metadata"]
    moment = times.parse_timestamp(metadata.get("deletionTimestamp") or metadata["creationTimestamp"])
    return moment - int(metadata.get("deletionGracePeriodSeconds", 0))


def back_off(failures: int) -> int:
    return min(FIRST_BACK_OFF_SECONDS << min(failures - 1, 20), MAX_BACK_OFF_SECONDS) if failures > 0 else 0


def failure_action(job: Object, pod: Object) -> tuple[str, str]:
    """What the first matching rule of the podFailurePolicy says to do about a failed pod, and why."""
    for index, rule in enumerate(meta.dig(job["spec"], "podFailurePolicy", "rules") or ()):
        cause = _exit_code_match(rule["onExitCodes"], pod) if "onExitCodes" in rule else _condition_match(rule, pod)
        if cause:
            return rule["action"], f"{cause} matching {rule['action']} rule at index {index}"
    return "Count", ""


def _exit_code_match(wanted: Object, pod: Object) -> str | None:
    for each in container_statuses(pod):
        code = meta.dig(each, "state", "terminated", "exitCode")
        named = wanted.get("containerName", each["name"]) == each["name"]
        if code and named and (code in wanted["values"]) == (wanted["operator"] == "In"):
            return f"Container {each['name']} for pod {meta.key(pod)} failed with exit code {code}"
    return None


def _condition_match(rule: Object, pod: Object) -> str | None:
    wanted = {(each["type"], each["status"]) for each in rule.get("onPodConditions") or ()}
    found = next((each["type"] for each in conditions.of(pod) if (each["type"], each["status"]) in wanted), None)
    return f"Pod {meta.key(pod)} has condition {found}" if found else None
