"""A node as it is first created. The kubelet fills in the rest of its status."""

from collections.abc import Mapping

from fakecp.api.meta import Object

CAPACITY = {"cpu": "4", "memory": "16Gi", "pods": "110", "ephemeral-storage": "100Gi"}
ROLE = "node-role.kubernetes.io/"
WORKER_ROLE = f"{ROLE}worker"
MANAGED_ATTACHING = "volumes.kubernetes.io/controller-managed-attach-detach"
ANNOTATIONS = {MANAGED_ATTACHING: "true"}


def kubelet_labels(name: str, given: Mapping[str, str]) -> dict[str, str]:
    """With those that every kubelet sets. It keeps the beta ones in step with the others."""
    usual = {
        "kubernetes.io/hostname": name[:63].rstrip("-."),
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64",
    }
    labels = {**usual, **given}
    return labels | {f"beta.{key}": labels[key] for key in ("kubernetes.io/os", "kubernetes.io/arch")}


def node(name: str, capacity: Mapping[str, str], labels: Mapping[str, str], annotations: Mapping[str, str]) -> Object:
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": kubelet_labels(name, labels),
            "annotations": {**ANNOTATIONS, **annotations},
        },
        "status": {"capacity": {**CAPACITY, **capacity}},
    }
