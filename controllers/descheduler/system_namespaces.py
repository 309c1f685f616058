"""The namespaces that a descheduler made by the operator leaves alone."""

from fakecp.api import meta
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.protocols import Reader

EVICT_ANNOTATION = "descheduler.alpha.kubernetes.io/evict"
GUARD_VARIABLE = "PROTECT_SYSTEM_NAMESPACES"
"""Makes the operand itself apply this rule. A policy can list only the namespaces that existed when it was written."""

ALWAYS = ("kube-system", "hypershift", "openshift")
PREFIXES = ("openshift-", "kube-")


def is_system(name: str) -> bool:
    return name in ALWAYS or name.startswith(PREFIXES)


def is_protected(reader: Reader, name: str) -> bool:
    if not is_system(name):
        return False
    namespace = reader.find(NAMESPACES, ObjectKey("", name))
    return namespace is None or EVICT_ANNOTATION not in meta.annotations(namespace)


def protected(reader: Reader) -> list[str]:
    existing = [meta.name(namespace) for namespace in reader.list(NAMESPACES)]
    prefixed = [name for prefix in PREFIXES for name in existing if name.startswith(prefix)]
    return [name for name in dict.fromkeys((*ALWAYS, *prefixed)) if is_protected(reader, name)]
