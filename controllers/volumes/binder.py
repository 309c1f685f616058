"""Bind claims and volumes to each other, and keep the phases of both. A key without a namespace is a volume's."""

import re
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.api.resources import STORAGE_CLASSES
from fakecp.controllers.core.reconciling import with_annotations, with_spec, write_status
from fakecp.controllers.volumes import matching
from fakecp.sdk.controller import Controller, Watch
from fakecp.sdk.events import reference

_DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
_BY_CONTROLLER = {matching.BOUND_BY_CONTROLLER: "yes"}
_EXTERNAL = (
    "Waiting for a volume to be created either by the external provisioner '{}' or manually by the system "
    "administrator. If volume creation is delayed, please verify that the provisioner is running and correctly "
    "registered."
)


class Binder(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CLAIMS, self._after_claim)
        yield Watch(VOLUMES, self._after_volume)
        yield Watch(STORAGE_CLASSES, lambda old, new: self._claims_of(""))

    def _after_claim(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        key = meta.key(new or old or {})
        return [key, *map(meta.key, self.client.indexed(VOLUMES, matching.by_claim, str(key)))]

    def _after_volume(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        volume = new or old or {}
        claim = matching.claim_key(volume)
        interested = self._claims_of("") if claim is None else [claim] if claim.namespace else []
        return [meta.key(volume), *interested, *self._claims_of(meta.name(volume))]

    def _claims_of(self, volume_name: str) -> list[ObjectKey]:
        return [meta.key(claim) for claim in self.client.indexed(CLAIMS, matching.by_volume, volume_name)]

    async def reconcile(self, key: ObjectKey) -> None:
        if not key.namespace:
            if volume := self.client.find(VOLUMES, key):
                await self._follow_claim(volume)
        elif claim := self.client.find(CLAIMS, key):
            if "volumeName" in claim["spec"]:
                await self._reach_named_volume(claim)
            else:
                await self._find_volume(claim)

    async def _find_volume(self, claim: Object) -> None:
        name = matching.class_name(claim)
        storage_class = self.client.find(STORAGE_CLASSES, ObjectKey("", name))
        delayed = bool(storage_class and storage_class["volumeBindingMode"] == "WaitForFirstConsumer")
        reserved = self.client.indexed(VOLUMES, matching.by_claim, str(meta.key(claim)))
        volume = next(
            (v for v in reserved if matching.is_reserved_for(v, claim) and matching.could_hold(v, claim)), None
        )
        if volume is None and not delayed:
            volume = matching.best_fit(self.client.indexed(VOLUMES, matching.by_claim, ""), claim)
        if volume:
            await self._bind(volume, claim)
        elif not name and "storageClassName" not in claim["spec"] and (default := self._default_class()):
            await self.client.update(CLAIMS, with_spec(claim, storageClassName=default))
        elif delayed and matching.SELECTED_NODE not in meta.annotations(claim):
            await self.events.normal(
                claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding"
            )
        elif name:
            await self._ask_provisioner(claim, storage_class)
        else:
            await self.events.normal(
                claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set"
            )

    def _default_class(self) -> str:
        marked = [
            each
            for each in self.client.list(STORAGE_CLASSES)
            if any(meta.annotations(each).get(mark) == "true" for mark in _DEFAULT_MARKS)
        ]
        return meta.name(max(marked, key=lambda each: each["metadata"]["creationTimestamp"])) if marked else ""

    async def _ask_provisioner(self, claim: Object, storage_class: Object | None) -> None:
        if storage_class is None:
            missing = f"storageclass.storage.k8s.io {quote(matching.class_name(claim))} not found"
            await self.events.warning(claim, "ProvisioningFailed", missing)
        elif (provisioner := storage_class["provisioner"]).startswith("kubernetes.io/"):
            await self.events.warning(claim, "ProvisioningFailed", f"no volume plugin matched name: {provisioner}")
        elif meta.annotations(claim).get(matching.PROVISIONER) != provisioner:
            asked = {matching.PROVISIONER: provisioner, "volume.beta.kubernetes.io/storage-provisioner": provisioner}
            claim = await self.client.update(CLAIMS, with_annotations(claim, asked))
            await self.events.normal(claim, "ExternalProvisioning", _EXTERNAL.format(provisioner))

    async def _reach_named_volume(self, claim: Object) -> None:
        name, was_bound = claim["spec"]["volumeName"], matching.BIND_COMPLETED in meta.annotations(claim)
        volume = self.client.find(VOLUMES, ObjectKey("", name))
        if volume is None:
            if was_bound:
                await self._lose(
                    claim, "ClaimLost", "Bound claim has lost its PersistentVolume. Data on the volume is lost!"
                )
        elif "claimRef" in volume["spec"] and not matching.is_reserved_for(volume, claim):
            if was_bound:
                await self._lose(
                    claim, "ClaimMisbound", "Two claims are bound to the same volume, this one is bound incorrectly"
                )
            else:
                await self.events.warning(
                    claim, "FailedBinding", f"volume {quote(name)} already bound to a different claim."
                )
        elif "claimRef" not in volume["spec"] and not was_bound and (why := matching.mismatch(volume, claim)):
            await self.events.warning(claim, "VolumeMismatch", f"Cannot bind to requested volume {quote(name)}: {why}")
        else:
            await self._bind(volume, claim)

    async def _lose(self, claim: Object, reason: str, message: str) -> None:
        if claim["status"]["phase"] != "Lost":
            await write_status(self.client, CLAIMS, claim, {"phase": "Lost"})
            await self.events.warning(claim, reason, message)

    async def _bind(self, volume: Object, claim: Object) -> None:
        """Four writes, each of which is skipped if it has been made."""
        if meta.dig(volume, "spec", "claimRef", "uid") != meta.uid(claim):
            marked = volume if "claimRef" in volume["spec"] else with_annotations(volume, _BY_CONTROLLER)
            volume = await self.client.update(VOLUMES, with_spec(marked, claimRef=reference(claim)))
        await self._enter_phase(volume, "Bound")
        if matching.BIND_COMPLETED not in meta.annotations(claim) or "volumeName" not in claim["spec"]:
            marks = {matching.BIND_COMPLETED: "yes"} | ({} if "volumeName" in claim["spec"] else _BY_CONTROLLER)
            claim = await self.client.update(
                CLAIMS, with_spec(with_annotations(claim, marks), volumeName=meta.name(volume))
            )
        if claim["status"]["phase"] != "Bound":
            status = {"phase": "Bound", **{name: volume["spec"][name] for name in ("accessModes", "capacity")}}
            meta.put(status, "currentVolumeAttributesClassName", volume["spec"].get("volumeAttributesClassName"))
            await write_status(self.client, CLAIMS, claim, claim["status"] | status)

    async def _follow_claim(self, volume: Object) -> None:
        key = matching.claim_key(volume)
        if key is None or "uid" not in volume["spec"]["claimRef"]:
            await self._enter_phase(volume, "Available")
            return
        claim = self.client.find(CLAIMS, key)
        if claim and matching.is_reserved_for(volume, claim):
            if claim["spec"].get("volumeName", meta.name(volume)) == meta.name(volume):
                return
            if matching.PROVISIONED_BY not in meta.annotations(volume):
                await self._free(volume)
                return
        if volume["status"]["phase"] != "Failed":
            await self._reclaim(await self._enter_phase(volume, "Released"))

    async def _reclaim(self, volume: Object) -> None:
        policy = volume["spec"]["persistentVolumeReclaimPolicy"]
        if policy == "Recycle":
            await self.events.normal(volume, "VolumeRecycled", "Volume recycled")
            await self._free(volume)
        elif policy == "Delete" and matching.PROVISIONED_BY not in meta.annotations(volume):
            await self._delete(volume)

    async def _delete(self, volume: Object) -> None:
        """A CSI volume is left to its driver. Only the object goes: no volume holds data."""
        path = meta.dig(volume, "spec", "hostPath", "path")
        if "csi" in volume["spec"]:
            return
        if path and re.search("/tmp/.", path):
            await self.client.delete(VOLUMES, meta.key(volume), uid=meta.uid(volume))
            return
        if path:
            problem = f"host_path deleter only supports /tmp/.+ but received provided {path}"
        else:
            cause = "no deletable volume plugin matched"
            problem = f"error getting deleter volume plugin for volume {quote(meta.name(volume))}: {cause}"
        await write_status(self.client, VOLUMES, volume, {"phase": "Failed", "message": problem})
        await self.events.warning(volume, "VolumeFailedDelete", problem)

    async def _free(self, volume: Object) -> None:
        """A reservation that the user made stays, for a new claim of that name."""
        annotations = dict(meta.annotations(volume))
        by_user = annotations.pop(matching.BOUND_BY_CONTROLLER, None) is None
        kept = volume["spec"]["claimRef"] | {"uid": None} if by_user else None
        await self.client.update(VOLUMES, with_spec(meta.with_metadata(volume, annotations=annotations), claimRef=kept))

    async def _enter_phase(self, volume: Object, phase: str) -> Object:
        if volume["status"]["phase"] == phase:
            return volume
        return await write_status(self.client, VOLUMES, volume, {"phase": phase})
