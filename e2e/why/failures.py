"""Ten failures. Each function stages one on a top object of its own name."""

import contextlib
from typing import NamedTuple

import pytest
from kubernetes.client import ApiException, AppsV1Api, CustomObjectsApi

from e2e import manifests

GROUP = "example.com"
SHOPS = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": f"shops.{GROUP}"},
    "spec": {
        "group": GROUP,
        "names": {"kind": "Shop", "plural": "shops", "shortNames": ["sh"]},
        "scope": "Namespaced",
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                "subresources": {"status": {}},
            }
        ],
    },
}


def shop(name, **spec):
    return {"apiVersion": f"{GROUP}/v1", "kind": "Shop", "metadata": {"name": name}, "spec": spec}


def owned(obj, owner):
    named = {name: owner["metadata"][name] for name in ("name", "uid")}
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": True, **named}
    return obj | {"metadata": obj["metadata"] | {"ownerReferences": [reference]}}


def warning(obj, reason, message, **fields):
    about = {"kind": obj["kind"], **{name: obj["metadata"][name] for name in ("namespace", "name", "uid")}}
    told = {"involvedObject": about, "type": "Warning", "reason": reason, "message": message}
    return {"apiVersion": "v1", "kind": "Event", "metadata": {"generateName": "e-"}, **told, **fields}


def report_unready(cluster, obj, reason, message):
    status = {"conditions": [{"type": "Ready", "status": "False", "reason": reason, "message": message}]}
    metadata = obj["metadata"]
    cluster.patch(
        f"shops/{metadata['name']}", {"status": status}, namespace=metadata["namespace"], subresource="status"
    )


def annotated(deployment, **staged):
    deployment["spec"]["template"]["metadata"]["annotations"] = {
        f"fakecp.test/{name.replace('_', '-')}": value for name, value in staged.items()
    }
    return deployment


def admission(cluster):
    cluster.apply(manifests.deployment("admission", 2, priorityClassName="gold"))


def quota(cluster):
    compute = {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "compute"}}
    cluster.apply([manifests.namespace("small"), compute | {"spec": {"hard": {"pods": "1"}}}], namespace="small")
    cluster.apply(manifests.deployment("quota", 3), namespace="small")


def rbac(cluster):
    """An operator that may read its resource, but not make its Deployment."""
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "shops"}}
    binding = role | {"kind": "RoleBinding", "roleRef": {"kind": "Role", "name": "shops"}}
    setting = [
        SHOPS,
        manifests.namespace("locked"),
        role | {"rules": [{"apiGroups": [GROUP], "resources": ["shops"], "verbs": ["list", "watch"]}]},
        binding | {"subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": "locked"}]},
        shop("rbac"),
    ]
    cluster.apply(setting, namespace="locked")
    with contextlib.closing(cluster.client_as(service_account="locked/default")) as operator:
        CustomObjectsApi(operator).list_namespaced_custom_object(GROUP, "v1", "locked", "shops")
        with pytest.raises(ApiException):
            AppsV1Api(operator).create_namespaced_deployment("locked", manifests.deployment("till"))


def image(cluster):
    """Three owners above the pod."""
    _, top = cluster.apply([SHOPS, shop("image")])
    cluster.apply(owned(annotated(manifests.deployment("front", 2), image_pull_error="manifest unknown"), top))
    report_unready(cluster, top, "Waiting", "front is not available yet")


def probe(cluster):
    probed = manifests.container() | {"readinessProbe": {"httpGet": {"path": "/healthz", "port": 80}}}
    cluster.apply(annotated(manifests.deployment("probe", containers=[probed]), readiness_probe="503"))
    cluster.clock.advance(seconds=30)


def claim(cluster):
    workload = manifests.deployment("claim") | {"kind": "StatefulSet"}
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": "fast", "resources": {"requests": {"storage": "1Gi"}}}
    workload["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": spec}]
    cluster.apply(workload)


def scheduling(cluster):
    cluster.apply(manifests.deployment("scheduling", nodeSelector={"disk": "ssd"}))


def finalizer(cluster):
    cluster.apply([SHOPS, shop("finalizer") | {"metadata": {"name": "finalizer", "finalizers": [f"{GROUP}/backup"]}}])
    cluster.delete("shop/finalizer")


def paused(cluster):
    cluster.apply(manifests.deployment("paused"))
    template = {"spec": {"containers": [manifests.container() | {"image": "app:2"}]}}
    cluster.patch("deployment/paused", {"spec": {"paused": True, "template": template}})


def operator(cluster):
    _, top = cluster.apply([SHOPS, shop("operator", currency="XYZ")])
    report_unready(cluster, top, "ReconcileError", "unknown currency XYZ")
    cluster.apply(warning(top, "Retrying", "giving it another try", count=4))


class Failure(NamedTuple):
    stage: object
    kind: str
    namespace: str
    complaint: str
    cause: str

    @property
    def name(self):
        return self.stage.__name__


UNAVAILABLE = "is not Available"
FAILURES = [
    Failure(
        admission,
        "Deployment",
        "default",
        UNAVAILABLE,
        "its pods are refused by Priority (no PriorityClass with name gold",
    ),
    Failure(quota, "Deployment", "small", UNAVAILABLE, "its pods are refused by quota compute (requested: pods=1"),
    Failure(
        rbac,
        "Shop",
        "locked",
        "is not healthy",
        "RBAC does not let its operator locked:default create deployments.apps",
    ),
    Failure(image, "Shop", "default", "is not Ready", "its image app:1 cannot be pulled"),
    Failure(
        probe,
        "Deployment",
        "default",
        UNAVAILABLE,
        "the readiness probe of container app fails (Readiness probe failed: HTTP probe failed with statuscode: 503",
    ),
    Failure(claim, "StatefulSet", "default", "has 0 of 1 pods ready", 'storageclass.storage.k8s.io "fast" not found'),
    Failure(scheduling, "Deployment", "default", UNAVAILABLE, "(no label disk=ssd)"),
    Failure(finalizer, "Shop", "default", "is still being deleted", "it waits for the finalizer example.com/backup"),
    Failure(paused, "Deployment", "default", "has not rolled out (0 of 1 pods updated)", "its rollout is paused"),
    Failure(operator, "Shop", "default", "is not Ready", "ReconcileError: unknown currency XYZ"),
]
