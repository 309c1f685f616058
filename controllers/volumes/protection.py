"""Hold a deleted storage object back, by a finalizer, for as long as something uses it."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.api.resources import PODS, VOLUME_ATTRIBUTES_CLASSES, Resource
from fakecp.controllers.volumes import matching
from fakecp.domain import pods
from fakecp.sdk.controller import Controller, Watch, itself


class Protection(Controller[ObjectKey]):
    resource: Resource
    finalizer: str

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(self.resource, itself)

    def is_in_use(self, obj: Object) -> bool:
        raise NotImplementedError

    async def reconcile(self, key: ObjectKey) -> None:
        obj = self.client.find(self.resource, key)
        if obj is None:
            return
        finalizers = meta.finalizers(obj)
        if not meta.is_deleting(obj) and self.finalizer not in finalizers:
            await self.client.update(self.resource, meta.with_metadata(obj, finalizers=[*finalizers, self.finalizer]))
        elif meta.is_deleting(obj) and self.finalizer in finalizers and not self.is_in_use(obj):
            remaining = [name for name in finalizers if name != self.finalizer]
            await self.client.update(self.resource, meta.with_metadata(obj, finalizers=remaining))


class ClaimProtection(Protection):
    resource, finalizer = CLAIMS, "kubernetes.io/pvc-protection"

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(
            PODS, lambda old, new: matching.claims_of(old) if old and (not new or meta.is_deleting(new)) else ()
        )

    def is_in_use(self, obj: Object) -> bool:
        """A pod that has been shut down no longer holds the claims that it owns, or neither could ever go."""
        owner = meta.controller_uid(obj)
        return any(
            pods.node_name(pod)
            and not (meta.uid(pod) == owner and pod["metadata"].get("deletionGracePeriodSeconds") == 0)
            for pod in self.client.indexed(PODS, matching.by_used_claim, str(meta.key(obj)))
        )


class VolumeProtection(Protection):
    resource, finalizer = VOLUMES, "kubernetes.io/pv-protection"

    def is_in_use(self, obj: Object) -> bool:
        return bool(obj["status"]["phase"] == "Bound")


def by_attributes_class(obj: Object) -> Iterable[str]:
    named = (obj["spec"].get("volumeAttributesClassName"), obj["status"].get("currentVolumeAttributesClassName"))
    return list(filter(None, named))


class AttributesProtection(Protection):
    resource, finalizer = VOLUME_ATTRIBUTES_CLASSES, "kubernetes.io/vac-protection"

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        for user in (CLAIMS, VOLUMES):
            yield Watch(
                user, lambda old, new: [ObjectKey("", name) for name in by_attributes_class(old)] if old else []
            )

    def is_in_use(self, obj: Object) -> bool:
        return any(self.client.indexed(user, by_attributes_class, meta.name(obj)) for user in (CLAIMS, VOLUMES))
