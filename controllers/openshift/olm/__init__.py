"""Install a ClusterServiceVersion as the Operator Lifecycle Manager does."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import Resource

Wanted = tuple[Resource, Object]


def listed(csv: Object, *path: str) -> list[Object]:
    return meta.dig(csv["spec"], *path) or []


def named(resource: Resource, namespace: str, name: str, labels: Object | None = None, **fields: object) -> Wanted:
    metadata = {"name": name, "labels": labels or {}} | ({"namespace": namespace} if namespace else {})
    return resource, {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata, **fields}
