"""The names that `fakecp bundle install` and the controller `olm` share."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import Resource

GROUP = "operators.coreos.com"
CSVS = Resource(GROUP, "v1alpha1", "clusterserviceversions", "ClusterServiceVersion")
OPERATOR_GROUPS = Resource(GROUP, "v1", "operatorgroups", "OperatorGroup")
OPERATOR_CONDITIONS = Resource(GROUP, "v2", "operatorconditions", "OperatorCondition")

OWNER, OWNER_NAMESPACE = "olm.owner", "olm.owner.namespace"
ALL_NAMESPACES = [""]


def owner_labels(csv: Object) -> dict[str, str]:
    """They tie to a ClusterServiceVersion what an owner reference cannot: objects outside its namespace."""
    return {
        OWNER: meta.name(csv),
        OWNER_NAMESPACE: meta.namespace(csv),
        "olm.owner.kind": CSVS.kind,
        "olm.managed": "true",
    }


def owner_reference(csv: Object) -> Object:
    return {**meta.owner_reference(csv), "controller": False, "blockOwnerDeletion": False}


def supported_modes(csv: Object) -> list[str]:
    return [mode["type"] for mode in csv["spec"].get("installModes") or () if mode["supported"]]


def unsupported_targets(csv: Object, targets: list[str]) -> str | None:
    """Why the operator cannot watch these namespaces."""
    needed = {}
    if len(targets) > 1:
        needed["MultiNamespace"] = f"{len(targets)} namespaces"
    if meta.namespace(csv) in targets:
        needed["OwnNamespace"] = "own namespace"
    if not needed:
        needed = (
            {"AllNamespaces": "all namespaces"} if targets == ALL_NAMESPACES else {"SingleNamespace": "one namespace"}
        )
    lacking = (mode for mode in needed if mode not in supported_modes(csv))
    return next(
        (f"{mode} InstallModeType not supported, cannot configure to watch {needed[mode]}" for mode in lacking), None
    )
