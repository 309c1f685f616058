"""What a namespace holds, without what differs from run to run: times, UIDs, generated names and placements."""

import json
import re

KINDS = (
    *("Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "ControllerRevision"),
    *("Job", "CronJob", "HorizontalPodAutoscaler", "Pod", "PersistentVolumeClaim", "ConfigMap", "ServiceAccount"),
)
DROPPED = {"uid", "resourceVersion", "managedFields", "ca.crt", "kind", "apiVersion"}
STALE_CACHE = re.compile(
    r'the object has been modified|(pods|replicasets.apps|jobs.batch) \\?"[^ ]+" (not found|already exists)'
    r'|could not find v1.PersistentVolumeClaim|persistentvolumeclaim \\?"[^ ]+" not found|status="not found"'
    r"|Active job went missing|ReplicaSet has no controller"
)
"""What the real controllers run into now and then on any server, because their caches lag behind their writes."""
VARIABLE = (
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "TIME"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UID"),
    (r"\b[bcdfghjklmnpqrstvwxz2456789]{5,10}\b", "*"),
)


def of(namespace):
    picture = {"Namespace": _steady(namespace.get("Namespace", namespace.name))}
    for kind in KINDS:
        if found := [_steady(_essence(kind, obj)) for obj in namespace.list(kind)]:
            picture[kind] = sorted(found, key=lambda obj: json.dumps(obj, sort_keys=True))
    events = [event for event in namespace.list("Event") if _is_a_controllers_decision(event)]
    picture["events"] = sorted({f"{e['involvedObject']['kind']} {e['type']} {e['reason']}" for e in events})
    return picture


def _is_a_controllers_decision(event):
    return event.get("reportingComponent") != "kubelet" and not STALE_CACHE.search(event["message"])


def _essence(kind, obj):
    if kind == "Pod":
        spec = obj["spec"] | {"nodeName": bool(obj["spec"].get("nodeName"))}
        conditions = {each["type"]: each["status"] for each in obj["status"].get("conditions", ())}
        return obj | {"spec": spec, "status": {"phase": obj["status"]["phase"], "ready": conditions.get("Ready")}}
    if kind == "ReplicaSet":
        # How many steps a rollout takes is a matter of timing.
        obj["status"]["observedGeneration"] = obj["status"].get("observedGeneration") == obj["metadata"].pop(
            "generation"
        )
    if kind == "Deployment":
        obj["status"].get("conditions", []).sort(key=lambda each: each["type"])
    return obj


def _steady(value):
    if isinstance(value, dict):
        return {name: _steady(each) for name, each in value.items() if name not in DROPPED}
    if isinstance(value, list):
        return list(map(_steady, value))
    if isinstance(value, str):
        for pattern, replacement in VARIABLE:
            value = re.sub(pattern, replacement, value)
    return value
