"""The controllers that give claims their volumes, and keep both while they are in use."""

from fakecp.controllers.core import upstream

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
