"""The status that a kubelet reports for its node."""

from collections.abc import Iterator

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import containers
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.domain import workers
from fakecp.gocompat import times

HEARTBEAT_SECONDS = 300
PORT = 10250
PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure")
_WORDING = {
    ("MemoryPressure", True): ("HasInsufficientMemory", "kubelet has insufficient memory available"),
    ("MemoryPressure", False): ("HasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", True): ("HasDiskPressure", "kubelet has disk pressure"),
    ("DiskPressure", False): ("HasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", True): ("HasInsufficientPID", "kubelet has insufficient PID available"),
    ("PIDPressure", False): ("HasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", True): ("Ready", "kubelet is posting ready status"),
    ("Ready", False): ("NotReady", ""),
}


def derive(state: NodeState, now: float, version: str, volumes: list[str]) -> Object:
    """The heartbeat moves when anything else does, and otherwise every five minutes."""
    before: Object = state.node["status"]
    heard = recent_heartbeat(state, now)
    if heard and _status(state, heard, now, version, volumes) == before:
        return before
    return _status(state, times.timestamp(now), now, version, volumes)


def recent_heartbeat(state: NodeState, now: float) -> str | None:
    heard: str | None = meta.dig(conditions.find(conditions.of(state.node), "Ready"), "lastHeartbeatTime")
    return heard if heard and now - times.parse_timestamp(heard) < HEARTBEAT_SECONDS else None


def registered(state: NodeState) -> Object:
    """The node with the labels and the annotation that a kubelet adds where they are absent."""
    labels = workers.kubelet_labels(state.name, meta.labels(state.node))
    return meta.with_metadata(state.node, labels=labels, annotations=workers.ANNOTATIONS | meta.annotations(state.node))


def changes(before: Object, status: Object) -> Iterator[str]:
    """The reasons of the events that a new status is worth."""
    for condition in status["conditions"]:
        old = conditions.find(conditions.of(before), condition["type"])
        if condition["type"] in (*PRESSURES, "Ready") and meta.dig(old, "status") != condition["status"]:
            yield condition["reason"].replace("Kubelet", "Node")


def _status(state: NodeState, heartbeat: str, now: float, version: str, volumes: list[str]) -> Object:
    previous, cause = conditions.of(state.node), state.script.get("not-ready")
    holding = state.pressure.conditions() | ({"Ready"} if cause is None else set())
    reported = [each for each in previous if each["type"] not in (*PRESSURES, "Ready")]
    for kind in (*PRESSURES, "Ready"):
        reason, message = _WORDING[kind, kind in holding]
        condition: Condition = {"type": kind, "status": str(kind in holding), "reason": f"Kubelet{reason}"}
        condition |= {"message": message or cause or "kubelet is not ready", "lastHeartbeatTime": heartbeat}
        reported.append(conditions.stamped(previous, condition, times.timestamp(now)))
    addresses = [{"type": "InternalIP", "address": state.address}, {"type": "Hostname", "address": state.name}]
    status: Object = dict(state.node["status"])
    meta.put(status, "volumesInUse", volumes)
    return status | {
        "capacity": state.capacity,
        "allocatable": state.allocatable,
        "conditions": reported,
        "addresses": status.get("addresses") or addresses,
        "daemonEndpoints": {"kubeletEndpoint": {"Port": _port(status)}},
        "nodeInfo": _node_info(state, version),
    }


def _port(status: Object) -> int:
    return int(meta.dig(status, "daemonEndpoints", "kubeletEndpoint", "Port") or PORT)


def _node_info(state: NodeState, version: str) -> Object:
    given = state.node["status"].get("nodeInfo", {})
    own = {
        "machineID": state.uid.replace("-", ""),
        "systemUUID": state.uid,
        "bootID": state.uid,
        "kernelVersion": "fakecp",
        "osImage": "fakecp",
        "containerRuntimeVersion": f"{containers.RUNTIME}1",
        "kubeletVersion": version,
        "architecture": meta.labels(state.node).get("kubernetes.io/arch", "amd64"),
    }
    return dict(given) | {name: given.get(name) or value for name, value in own.items()} | {"operatingSystem": state.os}
