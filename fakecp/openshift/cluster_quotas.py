"""What admission, the controller and the view of cluster quotas share."""

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.api.resources import Resource

CLUSTER_QUOTAS = Resource("quota.openshift.io", "v1", "clusterresourcequotas", "ClusterResourceQuota", namespaced=False)


def selects(quota: Object, namespace: Object) -> bool:
    selector = quota["spec"]["selector"]
    is_annotated = (selector.get("annotations") or {}).items() <= meta.annotations(namespace).items()
    return is_annotated and labels.from_object(selector.get("labels") or {}).matches(meta.labels(namespace))


def status(total: Object, shares: dict[str, Object]) -> Object:
    return {
        "total": total,
        "namespaces": [{"namespace": name, "status": shares[name]} for name in sorted(shares)] or None,
    }
