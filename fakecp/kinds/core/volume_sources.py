"""The sources of a PersistentVolume. Unlike a pod's, they name the namespaces of their secrets."""

import dataclasses
from collections.abc import Callable

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.pod_spec import vendor_volumes, volumes

_CSI_SECRETS = (
    "controllerPublishSecretRef",
    "controllerExpandSecretRef",
    "nodePublishSecretRef",
    "nodeExpandSecretRef",
)


def _secret(path: str, source: Object) -> Errors:
    if "secretRef" in source:
        yield from checks.present(f"{path}.secretRef", source["secretRef"], "name", "namespace")


def _glusterfs(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "endpoints", "path")
    if source.get("endpointsNamespace") == "":
        yield field.invalid(
            f"{path}.endpointsNamespace", "", "if the endpointnamespace is set, it must be a valid namespace name"
        )
    else:
        yield from checks.syntax(path, source, "endpointsNamespace", names.dns_label)


def _iscsi(path: str, source: Object) -> Errors:
    for error in vendor_volumes.iscsi(path, source):
        yield dataclasses.replace(error, message=error.message.removesuffix(" starting with iqn, eui, or naa"))
    if "secretRef" in source:
        yield from checks.present(f"{path}.secretRef", source["secretRef"], "name")


def _cinder(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "volumeID")
    yield from _secret(path, source)


def _azure_file(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "secretName", "shareName")
    if source["secretNamespace"] == "":
        yield field.required(f"{path}.secretNamespace")


def _local(path: str, source: Object) -> Errors:
    yield from checks.present(path, source, "path")
    yield from checks.no_backsteps(f"{path}.path", source["path"])


def _storage_os(path: str, source: Object) -> Errors:
    yield from vendor_volumes.storage_os(path, {name: source[name] for name in source.keys() - {"secretRef"}})
    yield from _secret(path, source)


def _csi(path: str, source: Object) -> Errors:
    yield from checks.driver_name(f"{path}.driver", source["driver"])
    yield from checks.present(path, source, "volumeHandle")
    for name in _CSI_SECRETS:
        if name in source:
            yield from checks.required_syntax(f"{path}.{name}", source[name], "name", names.dns_subdomain)
            yield from checks.required_syntax(f"{path}.{name}", source[name], "namespace", names.dns_label)


CHECKS: dict[str, Callable[[str, Object], Errors]] = {
    "hostPath": volumes.host_path,
    "gcePersistentDisk": vendor_volumes.partitioned("pdName"),
    "awsElasticBlockStore": vendor_volumes.partitioned("volumeID"),
    "glusterfs": _glusterfs,
    "flocker": vendor_volumes.flocker,
    "nfs": vendor_volumes.nfs,
    "rbd": vendor_volumes.needing("monitors", "image"),
    "quobyte": vendor_volumes.quobyte,
    "cephfs": vendor_volumes.needing("monitors"),
    "iscsi": _iscsi,
    "cinder": _cinder,
    "fc": vendor_volumes.fibre_channel,
    "flexVolume": vendor_volumes.flex,
    "azureFile": _azure_file,
    "vsphereVolume": vendor_volumes.needing("volumePath"),
    "photonPersistentDisk": vendor_volumes.needing("pdID"),
    "portworxVolume": vendor_volumes.needing("volumeID"),
    "azureDisk": vendor_volumes.azure_disk,
    "scaleIO": vendor_volumes.needing("gateway", "system", "volumeName"),
    "local": _local,
    "storageos": _storage_os,
    "csi": _csi,
}
"""In the order in which upstream looks for them."""


def validate(path: str, spec: Object) -> Errors:
    found = [name for name in CHECKS if name in spec]
    if not found:
        yield field.required(path, "must specify a volume type")
        return
    first, *others = found
    yield from CHECKS[first](f"{path}.{'persistentDisk' if first == 'gcePersistentDisk' else first}", spec[first])
    for name in others:
        shown = "cephFS" if name == "cephfs" else name
        yield field.forbidden(f"{path}.{shown}", "may not specify more than 1 volume type")
