"""An external provisioner whose volumes take no room: it makes, grows and deletes them at once."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, STORAGE_CLASSES
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.volumes import PROVISIONER_NAME, expansion, matching
from fakecp.sdk.controller import Controller, Watch, itself
from fakecp.sdk.events import reference

KINDS_PROVISIONER = "rancher.io/local-path"
"""Served too, so that classes written for kind work."""
CSI_DRIVER = "csi.fakecp.test"
"""Its volumes are disks that any node can attach."""
HOSTNAME = "kubernetes.io/hostname"


class Provisioner(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CLAIMS, itself)
        yield Watch(VOLUMES, itself)

    def _is_ours(self, obj: Object | None, annotation: str) -> bool:
        served = (PROVISIONER_NAME, CSI_DRIVER, *(() if self.context.environment.foreign else (KINDS_PROVISIONER,)))
        return obj is not None and meta.annotations(obj).get(annotation) in served

    async def reconcile(self, key: ObjectKey) -> None:
        obj = self.client.find(CLAIMS if key.namespace else VOLUMES, key)
        if obj is None or meta.is_deleting(obj):
            return
        if not key.namespace:
            released = obj["status"]["phase"] == "Released" and obj["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            if released and self._is_ours(obj, matching.PROVISIONED_BY):
                await self.client.delete(VOLUMES, key, uid=meta.uid(obj))
        elif obj["status"]["phase"] == "Bound":
            await self._expand(obj)
        elif "volumeName" not in obj["spec"] and self._is_ours(obj, matching.PROVISIONER):
            await self._provision(obj)

    async def _provision(self, claim: Object) -> None:
        name, wanted = f"pvc-{meta.uid(claim)}", claim["spec"]
        storage_class = self.client.find(STORAGE_CLASSES, ObjectKey("", matching.class_name(claim)))
        if storage_class is None or self.client.find(VOLUMES, ObjectKey("", name)):
            return
        spec = {
            "capacity": {"storage": wanted["resources"]["requests"]["storage"]},
            "accessModes": wanted["accessModes"],
            "volumeMode": wanted["volumeMode"],
            "claimRef": reference(claim),
            "storageClassName": meta.name(storage_class),
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "mountOptions": storage_class.get("mountOptions"),
        }
        if storage_class["provisioner"] == CSI_DRIVER:
            spec["csi"] = {"driver": CSI_DRIVER, "volumeHandle": name}
        else:
            spec["hostPath"] = {"path": f"/var/local-path-provisioner/{name}", "type": "DirectoryOrCreate"}
            spec["nodeAffinity"] = self._affinity(claim)
        metadata = {"name": name, "annotations": {matching.PROVISIONED_BY: storage_class["provisioner"]}}
        await self.events.normal(
            claim, "Provisioning", f'External provisioner is provisioning volume for claim "{meta.key(claim)}"'
        )
        await self.client.create(VOLUMES, {"metadata": metadata, "spec": spec})
        await self.events.normal(claim, "ProvisioningSucceeded", f"Successfully provisioned volume {name}")

    def _affinity(self, claim: Object) -> Object | None:
        """A volume for one writer lies on the node that the scheduler chose; a shared one is reached from all."""
        node = self.client.find(NODES, ObjectKey("", meta.annotations(claim).get(matching.SELECTED_NODE, "")))
        shared = any(mode.endswith("Many") for mode in claim["spec"]["accessModes"])
        if node is None or shared or HOSTNAME not in meta.labels(node):
            return None
        on_node = {"key": HOSTNAME, "operator": "In", "values": [meta.labels(node)[HOSTNAME]]}
        return {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}}

    async def _expand(self, claim: Object) -> None:
        """In a cluster of ours, no CSI driver has another resizer."""
        volume = self.client.find(VOLUMES, ObjectKey("", claim["spec"].get("volumeName", "")))
        if volume is None or not expansion.wants_more(claim):
            return
        if self._is_ours(volume, matching.PROVISIONED_BY) or (
            "csi" in volume["spec"] and not self.context.environment.foreign
        ):
            await expansion.resize(self.client, self.events, claim, volume, self.clock.timestamp())
