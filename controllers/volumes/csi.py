"""What the controllers and the kubelet agree on about CSI volumes."""

import hashlib
from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CSI_DRIVERS, Resource
from fakecp.sdk.protocols import Reader

ATTACHMENTS = Resource("storage.k8s.io", "v1", "volumeattachments", "VolumeAttachment", False)
AWAITS_NODE = "FileSystemResizePending"
NAME_PREFIX = "kubernetes.io/csi/"


def unique_name(volume: Object) -> str:
    """As a node's status has it."""
    source = volume["spec"]["csi"]
    return f"{NAME_PREFIX}{source['driver']}^{source['volumeHandle']}"


def by_unique_name(volume: Object) -> Iterable[str]:
    return (unique_name(volume),) if "csi" in volume["spec"] else ()


def by_volume(attachment: Object) -> Iterable[str]:
    return (attachment["spec"]["source"].get("persistentVolumeName", ""),)


def attachment_name(volume: Object, node: str) -> str:
    source = volume["spec"]["csi"]
    return "csi-" + hashlib.sha256(f"{source['volumeHandle']}{source['driver']}{node}".encode()).hexdigest()


def needs_attaching(reader: Reader, volume: Object) -> bool:
    """Unless its driver says otherwise."""
    if "csi" not in volume["spec"]:
        return False
    driver = reader.find(CSI_DRIVERS, ObjectKey("", volume["spec"]["csi"]["driver"]))
    return meta.dig(driver, "spec", "attachRequired") is not False


def awaits_node(claim: Object) -> bool:
    """Its volume has grown, and the file system on it has not."""
    return conditions.is_true(claim, AWAITS_NODE)
