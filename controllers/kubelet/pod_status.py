"""The status that a kubelet reports for a pod."""

import hashlib

from fakecp.api import conditions, meta
from fakecp.api.meta import Object

OWN_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")


def running(pod: Object, host_ip: str, pod_ip: str, now: str) -> Object:
    done = {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}}
    status: Object = pod["status"]
    return status | {
        "phase": "Running",
        "observedGeneration": pod["metadata"]["generation"],
        "startTime": now,
        "hostIP": host_ip,
        "hostIPs": [{"ip": host_ip}],
        "podIP": pod_ip,
        "podIPs": [{"ip": pod_ip}],
        "conditions": _conditions(pod, conditions.of(pod), now, {}),
        "initContainerStatuses": [_container(pod, c, done) for c in pod["spec"].get("initContainers", ())],
        "containerStatuses": [_container(pod, c, {"running": {"startedAt": now}}) for c in pod["spec"]["containers"]],
    }


def ended(pod: Object, exit_code: int, now: str, disruption: Object | None = None) -> Object:
    ending = {"exitCode": exit_code, "reason": "Error" if exit_code else "Completed", "finishedAt": now}
    stopped = [
        status
        | {"ready": False, "started": False, "state": {"terminated": status["state"].get("running", {}) | ending}}
        for status in pod["status"].get("containerStatuses", ())
    ]
    previous = conditions.updated(conditions.of(pod), disruption, now) if disruption else conditions.of(pod)
    reason = "PodFailed" if exit_code else "PodCompleted"
    false = {"PodReadyToStartContainers": "", "Ready": reason, "ContainersReady": reason}
    status: Object = pod["status"]
    return status | {
        "phase": "Failed" if exit_code else "Succeeded",
        "conditions": _conditions(pod, previous, now, false),
        "containerStatuses": stopped,
    }


def _conditions(pod: Object, previous: list[Object], now: str, false: dict[str, str]) -> list[Object]:
    generation = {"observedGeneration": pod["metadata"]["generation"]}
    own = [{"type": kind, "status": str(kind not in false), "reason": false.get(kind)} for kind in OWN_CONDITIONS]
    others = [condition for condition in previous if condition["type"] not in OWN_CONDITIONS]
    return others + [conditions.stamped(previous, condition | generation, now) for condition in own]


def _container(pod: Object, container: Object, state: Object) -> Object:
    image = container["image"]
    return {
        "name": container["name"],
        "image": image,
        "imageID": f"{image}@sha256:{hashlib.sha256(image.encode()).hexdigest()}",
        "containerID": "fakecp://" + hashlib.sha256((meta.uid(pod) + container["name"]).encode()).hexdigest(),
        "ready": True,
        "started": "running" in state,
        "restartCount": 0,
        "state": state,
    }
