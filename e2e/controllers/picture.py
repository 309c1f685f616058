"""What a story has made, without what differs from run to run: times, UIDs, addresses, generated names, placements."""

import json
import re
from collections import Counter

from e2e.controllers.objects import KINDS as RESOURCES

KINDS = (
    *("Pod", "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "ControllerRevision"),
    *("Job", "CronJob", "HorizontalPodAutoscaler", "PodDisruptionBudget", "ResourceQuota", "Widget"),
    *("Endpoints", "EndpointSlice", "PersistentVolumeClaim", "ConfigMap", "ServiceAccount"),
    *("PersistentVolume", "ClusterRole", "Node"),
)
PARTS = (*KINDS, "Namespace", "Event", "VolumeAttachment")
DROPPED = {
    *("uid", "resourceVersion", "managedFields", "ca.crt", "kind", "apiVersion"),
    *("endpoints.kubernetes.io/last-change-trigger-time", "volume.kubernetes.io/selected-node"),
}
UNORDERED = {"endpoints", "addresses", "notReadyAddresses", "subsets", "taints"}
STALE_CACHE = re.compile(
    r'the object has been modified|\w \\?"[^ ]+" already exists|(pods|replicasets.apps|jobs.batch) \\?"[^ ]+" not found'
    r'|(persistentvolumeclaims?|statefulsets?.apps|endpointslices[.\w]*) \\?"[^ ]+" not found|status="not found"'
    r'|(replicationcontrollers|controllerrevisions.apps) \\?"[^ ]+" not found'
    r"|ResourceVersion in the precondition \(\d+\) does not match"
    r"|could not find v1.PersistentVolumeClaim|Active job went missing|ReplicaSet has no controller"
    r"|is not allocated; repairing|waiting for (first consumer|pod .* to be scheduled|ephemeral volume controller)"
    r"|has just been deleted at|original \w+ [^ ]+ is gone"
    # After a conflict on a ControllerRevision, upstream retries with the empty object that the failed update returned.
    r"|error syncing StatefulSet .* resource name may not be empty"
)
"""What the real controllers run into now and then on any server, because their caches lag behind their writes."""
VARIABLE = (
    (r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z", "TIME"),
    (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "UID"),
    (r"\b10(\.\d+){3}", "IP"),
    (r"\b[bcdfghjklmnpqrstvwxz2456789]{5,10}\b", "*"),
)


def of(namespace):
    return {name: part(namespace, name) for name in PARTS}


def matches(namespace, picture):
    """Stops asking at the first difference."""
    return all(part(namespace, name) == picture[name] for name in PARTS)


def difference(theirs, ours):
    """The fields that only one side has, a line each."""
    left, right = Counter(_leaves(theirs)), Counter(_leaves(ours))
    lines = [*(f"theirs {line}" for line in left - right), *(f"ours   {line}" for line in right - left)]
    return "\n".join(lines) or "the same fields, arranged differently"


def _leaves(value, path=""):
    if isinstance(value, dict) and value:
        return [leaf for name, each in value.items() for leaf in _leaves(each, f"{path}.{name}")]
    if isinstance(value, list):
        return [leaf for each in value for leaf in _leaves(each, path)]
    return [f"{path} = {value}"]


def part(namespace, name):
    if name == "Namespace":
        return _steady(namespace.get(name, namespace.name))
    if name == "Event":
        return sorted(set(map(_gist, filter(_is_a_controllers_decision, namespace.list(name)))))
    if name == "VolumeAttachment":
        every = namespace.api.request("GET", "/apis/storage.k8s.io/v1/volumeattachments")["items"]
        own = [each for each in every if each["spec"]["source"]["persistentVolumeName"].startswith(namespace.name)]
        return _in_order(map(_steady, own))
    found = namespace.list(name) if RESOURCES[name].namespaced else namespace.own(name)
    return _in_order(_steady(_essence(name, obj)) for obj in found)


def _is_a_controllers_decision(event):
    return event.get("reportingComponent") != "kubelet" and not STALE_CACHE.search(event["message"])


def _gist(event):
    """The numbers in a message depend on timing. The scheduler's messages have a test of their own."""
    message = event["message"].removeprefix("(combined from similar events): ")
    source = event["reportingComponent"] or event["source"]["component"]
    message = "" if source == "default-scheduler" else re.sub(r"\d+", "N", _steady(message))
    return f"{event['involvedObject']['kind']} {event['type']} {event['reason']} by {source}: {message}"


def _essence(kind, obj):
    if kind == "Pod":
        conditions = {each["type"]: each for each in obj["status"].get("conditions", ())}
        status = {
            "phase": obj["status"]["phase"],
            "ready": conditions.get("Ready", {}).get("status"),
            "disruption": conditions.get("DisruptionTarget"),
            "nominated": obj["status"].get("nominatedNodeName"),
        }
        return obj | {"status": status}
    if kind == "Node":
        return obj["spec"]
    if kind == "EndpointSlice":
        del obj["metadata"]["generation"]
        # Upstream's mirror takes them from a Go map.
        obj["ports"] = obj["ports"] and _in_order(obj["ports"])
    if kind == "ReplicaSet":
        # How many steps a rollout takes is a matter of timing.
        generation = obj["metadata"].pop("generation")
        obj["status"]["observedGeneration"] = obj["status"].get("observedGeneration") == generation
    if kind == "Deployment":
        obj["status"].get("conditions", []).sort(key=lambda each: each["type"])
    return obj


def _in_order(objects):
    return sorted(objects, key=lambda obj: json.dumps(obj, sort_keys=True))


def _steady(value, name=""):
    if name in ("nodeName", "matchFields"):
        return "NODE"
    if isinstance(value, dict):
        kept = {name: _steady(each, name) for name, each in value.items() if name not in DROPPED}
        return {name: each for name, each in kept.items() if each or name != "annotations"}
    if isinstance(value, list):
        return (_in_order if name in UNORDERED else list)(map(_steady, value))
    if isinstance(value, str):
        for pattern, replacement in VARIABLE:
            value = re.sub(pattern, replacement, value)
    return value
