"""RBAC objects for a new cluster."""

from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLES


def cluster_role(name: str, rules: list[Object]) -> Object:
    return {"apiVersion": CLUSTER_ROLES.api_version, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}


def cluster_role_binding(name: str, role: str, subject: Object) -> Object:
    return {
        "apiVersion": CLUSTER_ROLES.api_version,
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"apiGroup": CLUSTER_ROLES.group, "kind": "ClusterRole", "name": role},
        "subjects": [subject],
    }


def group(name: str) -> Object:
    return {"apiGroup": CLUSTER_ROLES.group, "kind": "Group", "name": name}
