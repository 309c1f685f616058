"""What an object's own status says of it. A custom resource's status may have any shape."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds.core import pod_table

REPLICATED = ("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet")
WORKLOADS = (*REPLICATED, "Job", "CronJob")

_BAD_IF_TRUE = re.compile(r".*(Degraded|Failed|Failure|Error|Stalled|Pressure|Unavailable|NotReady|Invalid)")
_BAD_UNLESS_TRUE = re.compile(
    r".*(Ready|Available|Healthy|Reconciled|Synced)|Established|Accepted|Succeeded|Programmed|ScalingActive|AbleToScale"
)
_BAD_PHASE = re.compile(r"(?i).*(fail|error|degraded|invalid).*|lost")


class Symptom(NamedTuple):
    complaint: str
    """Follows the object's name: `is not Available`."""
    said: str = ""
    """The reason that the status gives."""
    waiting: bool = False
    """Time alone may mend it."""


def conditions_of(obj: Object) -> list[Object]:
    listed = meta.dig(obj, "status", "conditions")
    usable = (each for each in (listed if isinstance(listed, list) else ()) if isinstance(each, dict))
    names = ("type", "status", "reason", "message", "lastTransitionTime")
    return [{name: "" if each.get(name) is None else str(each[name]) for name in names} for each in usable]


def is_bad(condition: Object) -> bool:
    if _BAD_IF_TRUE.fullmatch(condition["type"]):
        return bool(condition["status"] == "True")
    return _BAD_UNLESS_TRUE.fullmatch(condition["type"]) is not None and condition["status"] != "True"


def says_ready(obj: Object) -> bool:
    return any(each["type"] in ("Ready", "Available") and each["status"] == "True" for each in conditions_of(obj))


def said(holder: Any) -> str:
    """Of a condition, an event, a status or a container's state."""
    parts = (meta.dig(holder, name) for name in ("reason", "message"))
    return ": ".join(" ".join(part.split()) for part in parts if isinstance(part, str) and part.strip())


def state(obj: Object, *, custom: bool) -> str:
    """A word or two for a list."""
    if obj["kind"] == "Pod" and not custom:
        # As kubectl's STATUS column has it, but a container's exit does not hide the reason of a pod's failure.
        return str(obj["status"].get("reason") or pod_table.cells(obj, 0)[2])
    if meta.is_deleting(obj):
        return "Terminating"
    if obj["kind"] in REPLICATED and not custom:
        return "{}/{} ready".format(*replicas(obj)) + (", paused" if obj["spec"].get("paused") else "")
    conditions = conditions_of(obj)
    if bad := next(filter(is_bad, conditions), None):
        return str(bad["type"] if bad["status"] == "True" else f"not {bad['type']}")
    good = (each["type"] for each in conditions if each["status"] == "True")
    return _phase(obj) or next((each for each in good if each in ("Ready", "Available", "Complete", "Established")), "")


def replicas(workload: Object) -> tuple[int, int]:
    """Ready and wanted."""
    status = workload["status"]
    if workload["kind"] == "DaemonSet":
        return status.get("numberReady", 0), status.get("desiredNumberScheduled", 0)
    return status.get("readyReplicas", 0), workload["spec"].get("replicas", 1)


def of(obj: Object, *, custom: bool) -> Symptom | None:
    """Not for a pod, whose status names the cause too."""
    special = None if custom else _BY_KIND.get(obj["kind"])
    return next(special(obj) if special else _of_any(obj), None)


def _phase(obj: Object) -> str:
    named = (meta.dig(obj, "status", name) for name in ("phase", "state"))
    return next((each for each in named if isinstance(each, str)), "")


def _of_any(obj: Object) -> Iterator[Symptom]:
    bad = [each for each in conditions_of(obj) if is_bad(each)]
    for each in sorted(bad, key=lambda each: each["type"] not in ("Ready", "Available")):
        # A summary such as Ready often leaves the particulars to another condition.
        reasons = dict.fromkeys(filter(None, map(said, (each, *bad))))
        verb = "is not" if each["status"] != "True" else "has" if each["type"].endswith(("ure", "Error")) else "is"
        yield Symptom(f"{verb} {each['type']}", "; ".join(reasons), waiting=each["status"] == "Unknown")
    phase = _phase(obj)
    if _BAD_PHASE.fullmatch(phase) or phase == "Pending":
        yield Symptom(f"is {phase}", said(obj["status"]), waiting=phase == "Pending")
    if isinstance(error := meta.dig(obj, "status", "error"), str) and error:
        yield Symptom("reports an error", error)
    seen, generation = meta.dig(obj, "status", "observedGeneration"), obj["metadata"].get("generation", 0)
    if isinstance(seen, int) and seen < generation:
        yield Symptom("is behind its spec", f"its status is of generation {seen}, not {generation}", waiting=True)


def _of_replicated(workload: Object) -> Iterator[Symptom]:
    (ready, wanted), status = replicas(workload), workload["status"]
    named = {each["type"]: each for each in conditions_of(workload)}
    rolls_out = (
        workload["kind"] == "Deployment" or meta.dig(workload, "spec", "updateStrategy", "type") == "RollingUpdate"
    )
    updated = status.get("updatedNumberScheduled" if workload["kind"] == "DaemonSet" else "updatedReplicas", 0)
    held_back = meta.dig(workload, "spec", "updateStrategy", "rollingUpdate", "partition") or 0
    if meta.dig(named, "Available", "status") == "False":
        yield Symptom("is not Available", waiting=True)
    if ready < wanted:
        yield Symptom(f"has {ready} of {wanted} pods ready", waiting=True)
    if rolls_out and (updated < wanted - held_back or status.get("replicas", 0) > wanted):
        yield Symptom(f"has not rolled out ({updated} of {wanted} pods updated)", waiting=True)


def _of_job(job: Object) -> Iterator[Symptom]:
    true = {each["type"]: each for each in conditions_of(job) if each["status"] == "True"}
    if "Failed" in true:
        yield Symptom("has failed", said(true["Failed"]))
    elif "Complete" not in true and not job["status"].get("ready"):
        yield Symptom("has no running pod", waiting=True)


def _of_claim(claim: Object) -> Iterator[Symptom]:
    if (phase := pods.phase(claim)) != "Bound":
        yield Symptom("is not bound" if phase == "Pending" else f"is {phase}", waiting=phase == "Pending")


_BY_KIND = dict.fromkeys(REPLICATED, _of_replicated) | {"Job": _of_job, "PersistentVolumeClaim": _of_claim}
