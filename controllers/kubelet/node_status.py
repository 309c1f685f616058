"""The status that a kubelet reports for its node."""

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import eviction

DEFAULT_CAPACITY = {"cpu": "4", "memory": "16Gi", "pods": "110", "ephemeral-storage": "100Gi"}
NODE_INFO = {
    "kubeletVersion": "v1.34.3",
    "operatingSystem": "linux",
    "architecture": "amd64",
    "osImage": "fakecp",
    "kernelVersion": "fakecp",
    "containerRuntimeVersion": "fakecp://1",
}
CONDITIONS = {
    ("MemoryPressure", "True"): ("KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
    ("MemoryPressure", "False"): ("KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
    ("DiskPressure", "False"): ("KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
    ("PIDPressure", "False"): ("KubeletHasSufficientPID", "kubelet has sufficient PID available"),
    ("Ready", "True"): ("KubeletReady", "kubelet is posting ready status"),
}


def capacity(node: Object) -> dict[str, str]:
    return node["status"].get("capacity") or DEFAULT_CAPACITY


def derive(node: Object, address: str, now: str, *, memory_pressure: bool) -> Object:
    usable = quantity.amounts(capacity(node)).get("memory", 0) - quantity.parse(eviction.HARD_THRESHOLD).value
    reported = []
    for (kind, state), (reason, message) in CONDITIONS.items():
        if kind != "MemoryPressure" or state == str(memory_pressure):
            condition = {"type": kind, "status": state, "reason": reason, "message": message}
            condition = conditions.stamped(conditions.of(node), condition, now)
            reported.append(condition | {"lastHeartbeatTime": condition["lastTransitionTime"]})
    addresses = [{"type": "InternalIP", "address": address}, {"type": "Hostname", "address": meta.name(node)}]
    status: Object = node["status"]
    return status | {
        "capacity": capacity(node),
        "allocatable": capacity(node) | {"memory": str(quantity.of_bytes(max(usable, 0)))},
        "conditions": reported,
        "addresses": status.get("addresses") or addresses,
        "nodeInfo": status["nodeInfo"] | NODE_INFO,
    }
