"""Workloads for the controllers' tests, and short ways to handle them."""

from e2e import manifests
from fakecp.api import resources

KINDS = {each.kind: each for each in vars(resources).values() if isinstance(each, resources.Resource)}
KINDS |= {"Event": resources.EVENTS, "Widget": resources.Resource("example.com", "v1", "widgets", "Widget")}
KINDS["CSINode"] = resources.Resource("storage.k8s.io", "v1", "csinodes", "CSINode", namespaced=False)
KINDS["CSIStorageCapacity"] = resources.Resource("storage.k8s.io", "v1", "csistoragecapacities", "CSIStorageCapacity")
KINDS["Herd"] = resources.Resource("example.com", "v1", "herds", "Herd")
KINDS["RuntimeClass"] = resources.Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", namespaced=False)
WIDGET_DEFINITION = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "widgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [
            {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
        ],
    },
}

HERD_DEFINITION = WIDGET_DEFINITION | {
    "metadata": {"name": "herds.example.com"},
    "spec": WIDGET_DEFINITION["spec"]
    | {
        "names": {"kind": "Herd", "plural": "herds"},
        "versions": [
            WIDGET_DEFINITION["spec"]["versions"][0]
            | {
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
                "subresources": {"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.size"}},
            }
        ],
    },
}
HOLD = ["example.com/hold"]
BY_HAND = {"schedulerName": "none"}
"""Such a pod gets no node and so no kubelet: its status is what a test writes."""


def steering(**annotations):
    return {f"fakecp.test/{name.replace('_', '-')}": str(value) for name, value in annotations.items()}


def template(name, annotations=None, **spec):
    metadata = {"labels": {"app": name}, "annotations": annotations or {}}
    return {"metadata": metadata, "spec": {"containers": [manifests.container()]} | spec}


def of_kind(kind, name, **fields):
    return {"apiVersion": KINDS[kind].api_version, "kind": kind, "metadata": {"name": name}} | fields


def workload(kind, name, pod=None, **spec):
    selector = {"app": name} if kind == "ReplicationController" else {"matchLabels": {"app": name}}
    return of_kind(kind, name, spec={"selector": selector, "template": pod or template(name)} | spec)


def job(name, annotations=None, restart="Never", **spec):
    return of_kind("Job", name, spec={"template": template(name, annotations, restartPolicy=restart)} | spec)


def cron_job(name, schedule, annotations=None, **spec):
    each = {"spec": job(name, annotations, backoffLimit=0)["spec"]}
    return of_kind("CronJob", name, spec={"schedule": schedule, "jobTemplate": each} | spec)


def quota(**hard):
    return of_kind("ResourceQuota", "team", spec={"hard": hard})


def autoscaler(name, *metrics, **spec):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "maxReplicas": 10, "metrics": list(metrics)} | spec
    return of_kind("HorizontalPodAutoscaler", name, spec=spec)


def utilization(resource, percent):
    target = {"type": "Utilization", "averageUtilization": percent}
    return {"type": "Resource", "resource": {"name": resource, "target": target}}


def claim_spec(storage_class=None):
    return {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
        "storageClassName": storage_class,
    }


def node(name, **spec):
    made = of_kind("Node", name, spec=spec, status={"capacity": {"cpu": "4", "memory": "16Gi", "pods": "110"}})
    return with_metadata(made, labels={"kubernetes.io/hostname": name}, annotations=steering(kubelet="on"))


def owned(obj, *owners, **reference):
    references = [
        {"apiVersion": o["apiVersion"], "kind": o["kind"], "name": o["metadata"]["name"], "uid": o["metadata"]["uid"]}
        | reference
        for o in owners
    ]
    return with_metadata(obj, ownerReferences=references)


def with_metadata(obj, **more):
    return obj | {"metadata": obj["metadata"] | more}


def new_image(image):
    return {"spec": {"template": {"spec": {"containers": [manifests.container() | {"image": image}]}}}}


class Namespace:
    """The objects of one namespace, by kind and name. `settle` runs after every write."""

    def __init__(self, api, name="default", settle=lambda: None):
        self.api, self.name, self._settle = api, name, settle

    def _write(self, *request, **options):
        answer = self.api.request(*request, **options)
        self._settle()
        return answer

    def create(self, obj):
        if not KINDS[obj["kind"]].namespaced:
            obj = with_metadata(obj, labels=obj["metadata"].get("labels", {}) | {"made-for": self.name})
        return self._write("POST", KINDS[obj["kind"]].path(self.name), obj)

    def evict(self, name):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        self._write("POST", KINDS["Pod"].path(self.name, name, "eviction"), eviction)

    def patch(self, kind, name, patch, subresource=""):
        path = KINDS[kind].path(self.name, name, subresource)
        return self._write("PATCH", path, patch, content_type="application/merge-patch+json")

    def report(self, pod, phase="Running", *, ready=False, since=None, **status):
        """Write a pod's status as its kubelet would."""
        condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": since}
        return self.patch("Pod", pod, {"status": {"phase": phase, "conditions": [condition]} | status}, "status")

    def delete(self, kind, name, propagation="Background", **options):
        self._write("DELETE", KINDS[kind].path(self.name, name), {"propagationPolicy": propagation} | options)

    def get(self, kind, name):
        return self.api.request("GET", KINDS[kind].path(self.name, name))

    def list(self, kind):
        return self.api.request("GET", KINDS[kind].path(self.name))["items"]

    def own(self, kind):
        """The objects of a cluster-scoped kind that were created through this namespace."""
        return self.api.request("GET", f"{KINDS[kind].path()}?labelSelector=made-for={self.name}")["items"]

    def names(self, kind):
        return [each["metadata"]["name"] for each in self.list(kind)]

    def conditions(self, kind, name):
        return {c["type"]: (c["status"], c.get("reason")) for c in self.get(kind, name)["status"].get("conditions", ())}

    def messages(self, reason):
        return [event["message"] for event in self.list("Event") if event["reason"] == reason]
