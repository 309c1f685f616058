"""The stock security context constraints, each as its difference from another."""

from collections.abc import Iterator

from fakecp.api.meta import Object
from fakecp.api.resources import SCCS

ANY = {"type": "RunAsAny"}
MUST = {"type": "MustRunAs"}
VOLUMES = [
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral"),
    *("image", "persistentVolumeClaim", "projected", "secret"),
]
HOST_ACCESS = ("allowHostDirVolumePlugin", "allowHostIPC", "allowHostNetwork", "allowHostPID", "allowHostPorts")

RESTRICTED: Object = {
    **dict.fromkeys((*HOST_ACCESS, "allowPrivilegedContainer", "readOnlyRootFilesystem"), False),
    **dict.fromkeys(("allowedCapabilities", "defaultAddCapabilities", "priority")),
    "allowPrivilegeEscalation": True,
    "requiredDropCapabilities": ["KILL", "MKNOD", "SETUID", "SETGID"],
    "runAsUser": {"type": "MustRunAsRange"},
    "seLinuxContext": MUST,
    "fsGroup": MUST,
    "supplementalGroups": ANY,
    "userNamespaceLevel": "AllowHostLevel",
    "volumes": VOLUMES,
    "users": [],
    "groups": [],
}
V2 = {
    "allowPrivilegeEscalation": False,
    "allowedCapabilities": ["NET_BIND_SERVICE"],
    "requiredDropCapabilities": ["ALL"],
    "seccompProfiles": ["runtime/default"],
}
NON_ROOT = RESTRICTED | {"runAsUser": {"type": "MustRunAsNonRoot"}, "fsGroup": ANY}
HOST_NETWORK = RESTRICTED | {"allowHostNetwork": True, "allowHostPorts": True, "supplementalGroups": MUST}
ANY_UID = RESTRICTED | {"runAsUser": ANY, "fsGroup": ANY, "requiredDropCapabilities": ["MKNOD"]}
PRIVILEGED: Object = {
    **RESTRICTED,
    **dict.fromkeys((*HOST_ACCESS, "allowPrivilegedContainer"), True),
    **dict.fromkeys(("runAsUser", "seLinuxContext", "fsGroup"), ANY),
    **{name: ["*"] for name in ("allowedCapabilities", "allowedUnsafeSysctls", "seccompProfiles", "volumes")},
    "requiredDropCapabilities": None,
    "users": ["system:admin", "system:serviceaccount:openshift-infra:build-controller"],
    "groups": ["system:cluster-admins", "system:nodes", "system:masters"],
}
HOST_MOUNT = ANY_UID | {"allowHostDirVolumePlugin": True, "volumes": sorted([*VOLUMES, "hostPath", "nfs"])}


def _in_user_namespace(first: int) -> Object:
    """Such a pod's IDs are mapped, so they need not be those of its project."""
    groups = MUST | {"ranges": [{"min": first, "max": 65534}]}
    user = {"type": "MustRunAsRange", "uidRangeMin": first, "uidRangeMax": 65534}
    return {"userNamespaceLevel": "RequirePodLevel", "runAsUser": user, "fsGroup": groups, "supplementalGroups": groups}


NESTED: Object = {
    **RESTRICTED,
    **_in_user_namespace(0),
    "allowedCapabilities": ["SETUID", "SETGID"],
    "requiredDropCapabilities": None,
    "seLinuxContext": MUST | {"seLinuxOptions": {"type": "container_engine_t"}},
    "seccompProfiles": ["*"],
}
STOCK = {
    "anyuid": ANY_UID | {"priority": 10, "groups": ["system:cluster-admins"]},
    "hostaccess": RESTRICTED | dict.fromkeys(HOST_ACCESS, True) | {"volumes": sorted([*VOLUMES, "hostPath"])},
    "hostmount-anyuid": HOST_MOUNT | {"users": ["system:serviceaccount:openshift-infra:pv-recycler-controller"]},
    "hostmount-anyuid-v2": HOST_MOUNT | {"seLinuxContext": ANY},
    "hostnetwork": HOST_NETWORK,
    "hostnetwork-v2": HOST_NETWORK | V2,
    "nested-container": NESTED,
    "nonroot": NON_ROOT,
    "nonroot-v2": NON_ROOT | V2,
    "privileged": PRIVILEGED,
    "restricted": RESTRICTED,
    "restricted-v2": RESTRICTED | V2,
    "restricted-v3": RESTRICTED | V2 | _in_user_namespace(1000),
}


def objects() -> Iterator[Object]:
    for name, settings in STOCK.items():
        yield {
            "apiVersion": SCCS.api_version,
            "kind": SCCS.kind,
            "metadata": {"name": name, "generation": 1},
        } | settings
