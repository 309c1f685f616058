"""An external provisioner whose volumes take no room: it makes, grows and deletes them at once."""

from collections.abc import Iterable

from fakecp.api import meta, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, STORAGE_CLASSES
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.core.reconciling import with_spec, write_status
from fakecp.controllers.volumes import PROVISIONER_NAME, matching
from fakecp.sdk.controller import Controller, Watch, itself
from fakecp.sdk.events import reference

KINDS_PROVISIONER = "rancher.io/local-path"
"""Served too, so that classes written for kind work."""
HOSTNAME = "kubernetes.io/hostname"


class Provisioner(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CLAIMS, itself)
        yield Watch(VOLUMES, itself)

    def _is_ours(self, obj: Object | None, annotation: str) -> bool:
        served = (PROVISIONER_NAME,) if self.context.environment.foreign else (PROVISIONER_NAME, KINDS_PROVISIONER)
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
            "hostPath": {"path": f"/var/local-path-provisioner/{name}", "type": "DirectoryOrCreate"},
            "accessModes": wanted["accessModes"],
            "volumeMode": wanted["volumeMode"],
            "claimRef": reference(claim),
            "storageClassName": meta.name(storage_class),
            "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
            "mountOptions": storage_class.get("mountOptions"),
            "nodeAffinity": self._affinity(claim),
        }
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
        volume = self.client.find(VOLUMES, ObjectKey("", claim["spec"].get("volumeName", "")))
        held = quantity.parse(claim["status"].get("capacity", {}).get("storage", "0")).value
        if volume and self._is_ours(volume, matching.PROVISIONED_BY) and matching.request(claim) > held:
            capacity = {"storage": claim["spec"]["resources"]["requests"]["storage"]}
            await self.client.update(VOLUMES, with_spec(volume, capacity=capacity))
            await write_status(self.client, CLAIMS, claim, claim["status"] | {"capacity": capacity})
            await self.events.normal(claim, "VolumeResizeSuccessful", "Resize volume succeeded")
