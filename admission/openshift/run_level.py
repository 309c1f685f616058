"""Some plugins leave alone the namespaces that have to work before OpenShift's own API does."""

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.protocols import Reader

EARLY_NAMESPACES = ("default", "kube-system", "kube-public", "openshift", "openshift-infra", "openshift-node")


def ordinary_namespace(reader: Reader, name: str) -> Object | None:
    """None for such a namespace."""
    namespace = None if name in EARLY_NAMESPACES else reader.find(NAMESPACES, ObjectKey("", name))
    return namespace if namespace and meta.labels(namespace).get("openshift.io/run-level") not in ("0", "1") else None
