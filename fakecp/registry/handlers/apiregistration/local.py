"""The local APIService that the server keeps for each version that a CRD serves."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import CRDS
from fakecp.registry.handler import Backend
from fakecp.registry.managed import entries
from fakecp.registry.reaching.api_services import API_SERVICES
from fakecp.schema.ownership import field_sets
from fakecp.storage.store import Write

_LABEL = "kube-aggregator.kubernetes.io/automanaged"
_AVAILABLE = {"type": "Available", "status": "True"}
_WHY = {"reason": "Local", "message": "Local APIServices are always available"}


def by_group(obj: Object) -> list[str]:
    """An index of CRDs and of APIServices."""
    return [obj["spec"].get("group", "")]


def register(backend: Backend, group: str) -> None:
    """Make those of a group that are missing, and put back or delete the others that have the server's label."""
    store, writes = backend.store, []
    wanted = {
        f"{each['name']}.{group}": {
            "group": group,
            "version": each["name"],
            "groupPriorityMinimum": 1000,
            "versionPriority": 100,
        }
        for record in store.collection(CRDS.name).indexed(by_group, group)
        for each in record.object["spec"]["versions"]
        if each["served"]
    }
    for api in (record.object for record in store.collection(API_SERVICES.name).indexed(by_group, group)):
        spec = wanted.pop(meta.name(api), None)
        if meta.labels(api).get(_LABEL) == "true" and api["spec"] != spec:
            restored = _made(backend, meta.name(api), spec, api["metadata"]) if spec else api
            writes.append(Write(API_SERVICES.name, restored, deleted=spec is None))
    writes += [Write(API_SERVICES.name, _made(backend, name, spec, {})) for name, spec in wanted.items()]
    if writes:
        store.commit(writes)


def _made(backend: Backend, name: str, spec: Object, earlier: Object) -> Object:
    now = backend.clock.timestamp()
    labels = ("f:metadata", "f:labels")
    owned = field_sets.of(labels, (*labels, f"f:{_LABEL}"), *(field_sets.named(f"spec.{part}") for part in spec))
    owner = entries.make("kube-apiserver", "Update", API_SERVICES.api_version, "", now, owned)
    metadata = earlier or {"name": name, "uid": backend.entropy.uid(), "creationTimestamp": now}
    return {
        "kind": API_SERVICES.kind,
        "apiVersion": API_SERVICES.api_version,
        "metadata": {"labels": {_LABEL: "true"}} | metadata | {"managedFields": [owner]},
        "spec": spec,
        "status": {"conditions": [_AVAILABLE | {"lastTransitionTime": now} | _WHY]},
    }
