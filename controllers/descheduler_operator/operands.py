"""The objects that make up a running operand."""

import zlib
from collections.abc import Iterator

from fakecp.api import resources
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.controllers.descheduler_operator import NAMESPACE

OPERAND = "openshift-descheduler-operand"
OPERAND_RULES = [
    {"apiGroups": [""], "resources": ["pods", "nodes", "namespaces"], "verbs": ["get", "watch", "list"]},
    {"apiGroups": [""], "resources": ["pods/eviction"], "verbs": ["create"]},
]


def objects(policy: str, arguments: list[str]) -> Iterator[tuple[Resource, str, Object]]:
    yield resources.CONFIG_MAPS, "cluster", {"data": {"policy.yaml": policy}}
    yield resources.SERVICE_ACCOUNTS, OPERAND, {}
    yield resources.CLUSTER_ROLES, OPERAND, {"rules": OPERAND_RULES}
    role = {"apiGroup": resources.CLUSTER_ROLES.group, "kind": "ClusterRole", "name": OPERAND}
    subject = {"kind": "ServiceAccount", "name": OPERAND, "namespace": NAMESPACE}
    yield resources.CLUSTER_ROLE_BINDINGS, OPERAND, {"roleRef": role, "subjects": [subject]}
    labels = {"app": "descheduler"}
    container = {
        "name": "openshift-descheduler",
        "image": "openshift/origin-descheduler:latest",
        "command": ["/bin/descheduler"],
        "args": ["--policy-config-file=/policy-dir/policy.yaml", *arguments],
        "resources": {"requests": {"cpu": "100m", "memory": "500Mi"}},
        "volumeMounts": [{"name": "policy-volume", "mountPath": "/policy-dir"}],
    }
    template = {
        # The operand reads its policy once, so a new policy has to roll the pod.
        "metadata": {"labels": labels, "annotations": {"configmaps/cluster": str(zlib.crc32(policy.encode()))}},
        "spec": {
            "serviceAccountName": OPERAND,
            "priorityClassName": "system-cluster-critical",
            "containers": [container],
            "volumes": [{"name": "policy-volume", "configMap": {"name": "cluster"}}],
        },
    }
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": template}
    yield resources.DEPLOYMENTS, "descheduler", {"spec": spec}
