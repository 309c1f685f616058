"""What an object uses of a ResourceQuota. Admission charges it and the quota controller counts it, both from here."""

import functools
from collections.abc import Iterable, Iterator

from fakecp.api import labels, meta, quantity
from fakecp.api.meta import Object
from fakecp.domain import placement, pods, resource_lists
from fakecp.domain.resource_lists import ResourceList
from fakecp.gocompat import times

ONE = quantity.of_units(1)
COUNT_PREFIX = "count/"
STORAGE_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class"
NOT_COUNTED = ("events", "events.events.k8s.io", "bindings", "localsubjectaccessreviews.authorization.k8s.io")

_CLAIMS, _DEVICE_CLAIMS = "persistentvolumeclaims", "resourceclaims.resource.k8s.io"
_OF_STORAGE_CLASS, _OF_DEVICE_CLASS = ".storageclass.storage.k8s.io/", ".deviceclass.resource.k8s.io/devices"
_COMPUTE = ("cpu", "memory", "ephemeral-storage")
_ALL_DEVICES = 32
_COUNTED_BY_PLAIN_NAME = ("pods", "services", _CLAIMS, "configmaps", "secrets", "replicationcontrollers")
_CONSUMERS = {
    **{name: name for name in (*_COUNTED_BY_PLAIN_NAME, "resourcequotas")},
    **{prefix + name: "pods" for name in _COMPUTE for prefix in ("", "requests.", "limits.")},
    "services.nodeports": "services",
    "services.loadbalancers": "services",
    "requests.storage": _CLAIMS,
}


@functools.lru_cache(maxsize=1024)
def consumer_of(limited: str) -> str | None:
    """The resource, such as `pods` or `jobs.batch`, whose objects use up what a quota limits under this name."""
    if limited.startswith(COUNT_PREFIX):
        counted = limited.removeprefix(COUNT_PREFIX)
        return None if counted in NOT_COUNTED else counted
    if limited.endswith((_OF_STORAGE_CLASS + _CLAIMS, _OF_STORAGE_CLASS + "requests.storage")):
        return _CLAIMS
    if limited.endswith(_OF_DEVICE_CLASS):
        return _DEVICE_CLAIMS
    if limited.startswith(("hugepages-", "requests.hugepages-")) or (
        limited.startswith("requests.") and _is_extended(limited)
    ):
        return "pods"
    return _CONSUMERS.get(limited)


def usage(resource: str, obj: Object, now: float) -> ResourceList:
    counted = {COUNT_PREFIX + resource: ONE}
    if resource == "pods":
        released = released_at(obj)
        if pods.is_finished(obj) or (released is not None and now > released):
            return counted
        counted |= compute_usage(resource_lists.held_by(obj, "requests"), resource_lists.held_by(obj, "limits"))
    elif resource == "services":
        counted |= _service_usage(obj["spec"])
    elif resource == _CLAIMS:
        counted |= _claim_usage(obj)
    elif resource == _DEVICE_CLAIMS:
        counted |= _device_usage(obj)
    return counted | {resource: ONE} if resource in _CONSUMERS else counted


def released_at(pod: Object) -> float | None:
    """When a pod that is stuck in deletion stops counting."""
    metadata = pod["metadata"]
    if not meta.is_deleting(pod):
        return None
    return times.parse_timestamp(metadata["deletionTimestamp"]) + int(metadata.get("deletionGracePeriodSeconds", 0))


def compute_usage(requests: ResourceList, limits: ResourceList) -> ResourceList:
    used = {f"limits.{name}": amount for name, amount in limits.items() if name in _COMPUTE}
    for name, amount in requests.items():
        if name in _COMPUTE or name.startswith("hugepages-"):
            used[name] = used[f"requests.{name}"] = amount
        elif _is_extended(name):
            used[f"requests.{name}"] = amount
    return used


def in_scope(quota: Object, resource: str, obj: Object) -> bool:
    spec = quota["spec"]
    scopes = [{"scopeName": name, "operator": "Exists"} for name in spec.get("scopes", ())]
    scopes += meta.dig(spec, "scopeSelector", "matchExpressions") or ()
    return all(_matches(scope, resource, obj) for scope in scopes)


def storage_class_of(claim: Object) -> str | None:
    """None for a claim that leaves the choice to the cluster."""
    return meta.annotations(claim).get(STORAGE_CLASS_ANNOTATION, claim["spec"].get("storageClassName"))


def _matches(scope: Object, resource: str, obj: Object) -> bool:
    name: str = scope["scopeName"]
    spec = obj.get("spec", {})
    if resource == _CLAIMS and name == "VolumeAttributesClass":
        status = obj["status"]
        target = meta.dig(status, "modifyVolumeStatus", "targetVolumeAttributesClassName")
        classes = (spec.get("volumeAttributesClassName"), status.get("currentVolumeAttributesClassName"), target)
        return _selects(scope, filter(None, classes))
    if resource != "pods":
        return False
    if name in ("Terminating", "NotTerminating"):
        return ("activeDeadlineSeconds" in spec) == (name == "Terminating")
    if name in ("BestEffort", "NotBestEffort"):
        qos_class: str = obj["status"].get("qosClass") or pods.qos_class(obj)
        return (qos_class == "BestEffort") == (name == "BestEffort")
    if name == "PriorityClass":
        return _selects(scope, filter(None, [spec.get("priorityClassName")]))
    return name == "CrossNamespacePodAffinity" and any(
        "namespaces" in term or "namespaceSelector" in term for term in _affinity_terms(spec)
    )


def _selects(scope: Object, values: Iterable[str]) -> bool:
    requirement = labels.Requirement("", scope["operator"], tuple(scope.get("values", ())))
    return any(map(requirement.matches, [{"": value} for value in values] or [{}]))


def _affinity_terms(spec: Object) -> Iterator[Object]:
    for side in ("podAffinity", "podAntiAffinity"):
        rules = meta.dig(spec, "affinity", side) or {}
        yield from rules.get(placement.REQUIRED, ())
        yield from (weighted["podAffinityTerm"] for weighted in rules.get(placement.PREFERRED, ()))


def _is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name


def _service_usage(spec: Object) -> ResourceList:
    balanced = spec.get("type") == "LoadBalancer"
    ports = spec.get("ports", ()) if balanced or spec.get("type") == "NodePort" else ()
    if balanced and spec.get("allocateLoadBalancerNodePorts") is False:
        ports = [port for port in ports if port.get("nodePort")]
    return {"services.nodeports": quantity.of_units(len(ports)), "services.loadbalancers": quantity.of_units(balanced)}


def _claim_usage(claim: Object) -> ResourceList:
    allocated = resource_lists.read(claim["status"].get("allocatedResources"))
    used = {_CLAIMS: ONE}
    if storage := resource_lists.larger(resource_lists.declared(claim["spec"], "requests"), allocated).get("storage"):
        used["requests.storage"] = storage._replace(nanos=storage.value * quantity.NANO)
    if storage_class := storage_class_of(claim):
        used |= {storage_class + _OF_STORAGE_CLASS + name: amount for name, amount in used.items()}
    return used


def _device_usage(claim: Object) -> ResourceList:
    """Of a request with alternatives, the largest in each class counts."""
    used: ResourceList = {}
    for request in meta.dig(claim, "spec", "devices", "requests") or ():
        most: ResourceList = {}
        for choice in request.get("firstAvailable") or filter(None, [request.get("exactly")]):
            count = _ALL_DEVICES if choice.get("allocationMode") == "All" else choice.get("count", 1)
            most = resource_lists.larger(most, {choice["deviceClassName"] + _OF_DEVICE_CLASS: quantity.of_units(count)})
        used = resource_lists.add(used, most)
    return used
