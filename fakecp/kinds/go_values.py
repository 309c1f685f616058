"""A value as upstream shows it in a field error: the JSON of a Go struct, whose field order a dict does not keep."""

import difflib
import json
import re
from typing import Any

from fakecp.schema import builtin
from fakecp.schema.node import Field, Node

_INITIALISMS = re.compile(
    r"^(?:api|dns|uid|ip|os|tty|http|tcp|grpc|fs|se|csi|nfs|gmsa|rbd|iscsi|fc|gce|aws)(?![a-z])|^."
)
_GO_NAMES = {
    "cephfs": "CephFS",
    "storageos": "StorageOS",
    "pdName": "PDName",
    "iqn": "IQN",
    "wwids": "WWIDs",
    "chapAuthDiscovery": "DiscoveryCHAPAuth",
    "chapAuthSession": "SessionCHAPAuth",
    "diskURI": "DataDiskURI",
    "cel": "CEL",
    "sslEnabled": "SSLEnabled",
    "GlusterfsVolumeSource.endpoints": "EndpointsName",
    "RBDVolumeSource.monitors": "CephMonitors",
    "RBDVolumeSource.image": "RBDImage",
    "RBDVolumeSource.pool": "RBDPool",
    "RBDVolumeSource.user": "RadosUser",
}
_ZEROS = {"string": "", "bool": False, "int32": 0, "int64": 0, "IntOrString": 0, "Quantity": "0"}
_CORE, _BATCH = "io.k8s.api.core.v1.", "io.k8s.api.batch.v1."
_HOST_FIELDS = ("hostNetwork", "hostPID", "hostIPC", "shareProcessNamespace", "hostUsers")
_INTERNAL_ORDER = {
    _CORE + "PodSpec": """volumes initContainers containers ephemeralContainers restartPolicy
        terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy nodeSelector serviceAccountName
        automountServiceAccountToken nodeName securityContext imagePullSecrets hostname subdomain setHostnameAsFQDN
        affinity schedulerName tolerations hostAliases priorityClassName priority preemptionPolicy dnsConfig
        readinessGates runtimeClassName overhead enableServiceLinks topologySpreadConstraints os schedulingGates
        resourceClaims resources hostnameOverride""",
    _CORE + "Volume": """name hostPath emptyDir gcePersistentDisk awsElasticBlockStore gitRepo secret nfs iscsi
        glusterfs persistentVolumeClaim rbd quobyte flexVolume cinder cephfs flocker downwardAPI fc azureFile configMap
        vsphereVolume azureDisk photonPersistentDisk projected portworxVolume scaleIO storageos csi ephemeral image""",
    _CORE + "PodSecurityContext": """seLinuxOptions windowsOptions runAsUser runAsGroup runAsNonRoot supplementalGroups
        supplementalGroupsPolicy fsGroup fsGroupChangePolicy sysctls seccompProfile appArmorProfile
        seLinuxChangePolicy""",
    _CORE + "PersistentVolumeClaimSpec": """accessModes selector resources volumeName storageClassName volumeMode
        dataSource dataSourceRef volumeAttributesClassName""",
    _BATCH + "JobSpec": """parallelism completions podFailurePolicy successPolicy activeDeadlineSeconds backoffLimit
        backoffLimitPerIndex maxFailedIndexes selector manualSelector template ttlSecondsAfterFinished completionMode
        suspend podReplacementPolicy managedBy""",
    _CORE + "PersistentVolumeSpec": """capacity gcePersistentDisk awsElasticBlockStore hostPath glusterfs nfs rbd
        quobyte iscsi flexVolume cinder cephfs fc flocker azureFile vsphereVolume azureDisk photonPersistentDisk
        portworxVolume scaleIO local storageos csi accessModes claimRef persistentVolumeReclaimPolicy storageClassName
        mountOptions volumeMode nodeAffinity volumeAttributesClassName""",
}


def internal(type_name: str, value: Any) -> Any:
    """For a type such as `apps.v1.DeploymentStrategy`, or a list of them: Go's names, and every field present."""
    node = builtin.struct(f"io.k8s.api.{type_name}")
    return [_internal(node, item) for item in value] if isinstance(value, list) else _internal(node, value)


def difference(type_name: str, old: Any, new: Any) -> str:
    """The unified diff with which a refused change is explained."""
    return shown_difference(internal(type_name, old), internal(type_name, new))


def shown_difference(old: Any, new: Any) -> str:
    before, after = (json.dumps(value, indent=1, ensure_ascii=False) for value in (old, new))
    lines = list(difflib.unified_diff(before.split("\n"), after.split("\n"), lineterm=""))
    return "".join(f"{line}\n" for line in lines[2:])


def tagged(type_name: str, value: Any) -> Any:
    """A copy in the order of the versioned struct, which has JSON tags."""
    return _tagged(builtin.struct(f"io.k8s.api.{type_name}"), value)


def selector(value: Any) -> Any:
    """A LabelSelector, which has JSON tags."""
    return _tagged(builtin.struct(f"{builtin.META}.LabelSelector"), value)


def in_order(mapping: dict[str, Any] | None) -> dict[str, Any] | None:
    return mapping and dict(sorted(mapping.items()))


def _is_omitted(known: Field, value: Any) -> bool:
    return not value and not known.always and known.node.type in ("array", "map")


def _tagged(node: Node, value: Any) -> Any:
    if value is None or node.type not in ("object", "array", "map"):
        return value
    if node.type == "array":
        return [_tagged(node.element, item) for item in value]
    shown = (name for name, known in node.fields.items() if name in value and not _is_omitted(known, value[name]))
    keys = sorted(value) if node.type == "map" else shown
    return {key: _tagged(node.child(key), value[key]) for key in keys}


def _go_name(node: Node, name: str) -> str:
    irregular = _GO_NAMES.get(f"{node.name.removeprefix(_CORE).replace('Persistent', '')}.{name}") or _GO_NAMES.get(
        name
    )
    return irregular or _INITIALISMS.sub(lambda match: match[0].upper(), name)


def _member(known: Field, value: Any) -> Any:
    if value is None and not known.pointer:
        value = {} if known.node.type == "object" else _ZEROS.get(known.node.type)
    return _internal(known.node, value)


def _internal(node: Node, value: Any) -> Any:
    if value is None or node.type not in ("object", "array") or node.name.startswith(builtin.META):
        return _tagged(node, value)
    if node.type == "array":
        return [_internal(node.element, item) for item in value]
    shown: dict[str, Any] = {}
    for name in _INTERNAL_ORDER.get(node.name, "").split() or node.fields:
        if name not in node.fields:
            continue  # It came with a later release.
        if name == "metadata":
            shown |= _member(node.fields[name], value.get(name))
        elif name not in ("kind", "apiVersion") or "metadata" not in node.fields:
            shown[_go_name(node, name)] = _member(node.fields[name], value.get(name))
    if node.name == _CORE + "PodSpec" and shown["SecurityContext"] is not None:
        host = {_go_name(node, name): _member(node.fields[name], value.get(name)) for name in _HOST_FIELDS}
        shown["SecurityContext"] = host | shown["SecurityContext"]
    return shown
