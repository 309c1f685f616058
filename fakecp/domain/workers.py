"""A node as it is first created. The kubelet fills in the rest of its status."""

from collections.abc import Mapping

from fakecp.api.meta import Object

CAPACITY = {"cpu": "4", "memory": "16Gi", "pods": "110", "ephemeral-storage": "100Gi"}
ROLE = "node-role.kubernetes.io/"
WORKER_ROLE = f"{ROLE}worker"


def node(name: str, capacity: Mapping[str, str], labels: Mapping[str, str], annotations: Mapping[str, str]) -> Object:
    usual = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {**usual, **labels}, "annotations": dict(annotations)},
        "status": {"capacity": {**CAPACITY, **capacity}},
    }
