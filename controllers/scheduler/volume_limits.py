"""NodeVolumeLimits, VolumeZone and VolumeRestrictions: what keeps a pod from a node although its volumes exist."""

from collections import Counter
from collections.abc import Iterator

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS, PERSISTENT_VOLUMES, STORAGE_CLASSES, Resource
from fakecp.controllers.scheduler.state import NodeInfo
from fakecp.controllers.volumes import matching
from fakecp.sdk.protocols import Reader

CSI_NODES = Resource("storage.k8s.io", "v1", "csinodes", "CSINode", namespaced=False)
_PREFIXES = ("topology.kubernetes.io/", "failure-domain.beta.kubernetes.io/")
_ZONE_LABELS = {prefix + part: _PREFIXES[0] + part for prefix in _PREFIXES for part in ("zone", "region")}
"""Each with the label of today that a node may have in its place."""
_DISK_IDENTITY = {
    "iscsi": ("iqn",),
    "gcePersistentDisk": ("pdName",),
    "awsElasticBlockStore": ("volumeID",),
    "rbd": ("pool", "image"),
}


def is_in_zone(volume: Object, node: NodeInfo) -> bool:
    """A node without any such label is in every zone."""
    return node.labels.keys().isdisjoint(_ZONE_LABELS) or all(
        node.labels.get(key, node.labels.get(_ZONE_LABELS[key])) in zones.split("__")
        for key, zones in meta.labels(volume).items()
        if key in _ZONE_LABELS
    )


def inline_disks(pod: Object) -> list[tuple[str, Object]]:
    volumes = pod["spec"].get("volumes", ())
    return [(kind, volume[kind]) for volume in volumes for kind in volume if kind in _DISK_IDENTITY]


def disks_collide(wanted: list[tuple[str, Object]], node: NodeInfo) -> bool:
    return any(
        kind == their_kind and _collide(kind, ours, theirs)
        for resident in node.residents.values()
        for their_kind, theirs in inline_disks(resident.pod)
        for kind, ours in wanted
    )


def _collide(kind: str, ours: Object, theirs: Object) -> bool:
    same = all(ours.get(field) == theirs.get(field) for field in _DISK_IDENTITY[kind])
    shareable = kind != "awsElasticBlockStore" and ours.get("readOnly") and theirs.get("readOnly")
    return same and not shareable and (kind != "rbd" or not set(ours["monitors"]).isdisjoint(theirs["monitors"]))


def exceeds_count(pod: Object, node: NodeInfo, reader: Reader) -> bool:
    """Whether the node would have more volumes of one driver than its CSINode allows."""
    drivers = meta.dig(reader.find(CSI_NODES, ObjectKey("", node.name)), "spec", "drivers") or ()
    limits = {each["name"]: most for each in drivers if (most := meta.dig(each, "allocatable", "count")) is not None}
    if not limits:
        return False
    present = {each for resident in node.residents.values() for each in _csi_volumes(resident.pod, reader)}
    added = set(_csi_volumes(pod, reader)) - present
    counts = Counter(driver for driver, _ in present | added)
    return any(counts[driver] > limits[driver] for driver, _ in added if driver in limits)


def _csi_volumes(pod: Object, reader: Reader) -> Iterator[tuple[str, str]]:
    """The driver and the handle of each. A claim that has no volume yet stands for the one that it will get."""
    for key in matching.claims_of(pod):
        if claim := reader.find(PERSISTENT_VOLUME_CLAIMS, key):
            if volume := reader.find(PERSISTENT_VOLUMES, ObjectKey("", claim["spec"].get("volumeName", ""))):
                if source := volume["spec"].get("csi"):
                    yield source["driver"], source["volumeHandle"]
            elif storage_class := reader.find(STORAGE_CLASSES, ObjectKey("", matching.class_name(claim))):
                yield storage_class["provisioner"], str(key)
