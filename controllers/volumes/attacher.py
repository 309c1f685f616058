"""Stands in for the external attacher of every CSI driver. A key is the name of a PersistentVolume."""

import re
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.core.reconciling import patch_metadata, remove_finalizer
from fakecp.controllers.volumes import csi
from fakecp.controllers.volumes.csi import ATTACHMENTS
from fakecp.sdk.controller import Controller, Watch

STAGED_ERROR, KUBELET_SWITCH = "fakecp.test/attach-error", "fakecp.test/kubelet"
MAX_ERROR_BYTES = 1024


class Attacher(Controller[str]):
    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(ATTACHMENTS, lambda old, new: csi.by_volume(new or old or {}))
        yield Watch(VOLUMES, lambda old, new: [meta.name(new)] if new and "csi" in new["spec"] else [])

    async def reconcile(self, key: str) -> None:
        volume = self.client.find(VOLUMES, ObjectKey("", key))
        attachments = self.client.indexed(ATTACHMENTS, csi.by_volume, key)
        for attachment in filter(self._is_ours, attachments):
            finalizer = _finalizer(attachment["spec"]["attacher"])
            if meta.is_deleting(attachment):
                if finalizer in meta.finalizers(attachment):
                    await remove_finalizer(self.client, ATTACHMENTS, attachment, finalizer)
            elif volume and not attachment["status"].get("attached"):
                volume = await self._attach(attachment, volume, finalizer)
        if volume and "csi" in volume["spec"] and meta.is_deleting(volume) and not attachments:
            finalizer = _finalizer(volume["spec"]["csi"]["driver"])
            if finalizer in meta.finalizers(volume):
                await remove_finalizer(self.client, VOLUMES, volume, finalizer)

    def _is_ours(self, attachment: Object) -> bool:
        """In another's cluster, only the volumes of simulated nodes are."""
        node = self.client.find(NODES, ObjectKey("", attachment["spec"]["nodeName"]))
        return not self.context.environment.foreign or (node is not None and KUBELET_SWITCH in meta.annotations(node))

    async def _attach(self, attachment: Object, volume: Object, finalizer: str) -> Object:
        """The finalizers keep the volume until it is detached. Returns the volume as it then is."""
        if finalizer not in meta.finalizers(volume) and not meta.is_deleting(volume):
            volume = await patch_metadata(
                self.client, VOLUMES, volume, finalizers=[*meta.finalizers(volume), finalizer]
            )
        if finalizer not in (held := meta.finalizers(attachment)):
            attachment = await patch_metadata(self.client, ATTACHMENTS, attachment, finalizers=[*held, finalizer])
        status: Object = {"attached": True}
        if cause := meta.annotations(volume).get(STAGED_ERROR, "").encode()[:MAX_ERROR_BYTES].decode(errors="ignore"):
            if meta.dig(attachment, "status", "attachError", "message") == cause:
                return volume
            status = {"attached": False, "attachError": {"message": cause, "time": self.clock.timestamp()}}
        await self.client.update(ATTACHMENTS, attachment | {"status": status}, "status")
        return volume


def _finalizer(driver: str) -> str:
    return f"external-attacher/{re.sub('[^a-zA-Z0-9-]', '-', driver)}"
