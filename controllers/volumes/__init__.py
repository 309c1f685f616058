"""The controllers that give claims their volumes, and keep both while they are in use."""

from fakecp.api.users import AUTHENTICATED, MASTERS, User
from fakecp.controllers.core import upstream
from fakecp.sdk.controller import ControllerEntry

PROVISIONER_NAME = "fakecp.test/local-path"
PROVISIONER = upstream(
    "volume-provisioner",
    "volumes.provisioner:Provisioner",
    account="persistent-volume-binder",
    component=PROVISIONER_NAME,
)
DEFAULT_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
    "provisioner": PROVISIONER_NAME,
    "reclaimPolicy": "Delete",
    "volumeBindingMode": "WaitForFirstConsumer",
}
CONTROLLERS = (
    upstream(
        "persistentvolume-binder-controller",
        "volumes.binder:Binder",
        account="persistent-volume-binder",
        alias="persistentvolume-binder",
        component="persistentvolume-controller",
    ),
    PROVISIONER,
    upstream(
        "persistentvolume-attach-detach-controller",
        "volumes.attach_detach:AttachDetach",
        account="attachdetach-controller",
        alias="attachdetach",
        component="attachdetach-controller",
    ),
    # A driver brings its attacher's role along, so the bootstrap policy has none.
    ControllerEntry(
        "volume-attacher",
        f"{__package__}.attacher:Attacher",
        User("volume-attacher", (MASTERS, AUTHENTICATED)),
        manager="csi-attacher",
    ),
    upstream(
        "persistentvolume-expander-controller",
        "volumes.expansion:Expander",
        account="expand-controller",
        alias="persistentvolume-expander",
        component="volume_expand",
    ),
    upstream(
        "persistentvolumeclaim-protection-controller",
        "volumes.protection:ClaimProtection",
        account="pvc-protection-controller",
        alias="pvc-protection",
    ),
    upstream(
        "persistentvolume-protection-controller",
        "volumes.protection:VolumeProtection",
        account="pv-protection-controller",
        alias="pv-protection",
    ),
    upstream("volumeattributesclass-protection-controller", "volumes.protection:AttributesProtection"),
    upstream(
        "ephemeral-volume-controller",
        "volumes.ephemeral:EphemeralClaims",
        alias="ephemeral-volume",
        component="ephemeral_volume",
    ),
)
