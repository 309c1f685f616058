"""A claim for each generic ephemeral volume of a pod, owned by the pod."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PODS
from fakecp.controllers.volumes import matching
from fakecp.sdk.controller import Controller, Watch


def _ephemeral(pod: Object) -> list[Object]:
    return [volume for volume in pod["spec"].get("volumes", ()) if "ephemeral" in volume]


class EphemeralClaims(Controller[ObjectKey]):
    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(PODS, lambda old, new: [meta.key(new)] if new and not old and _ephemeral(new) else [])
        yield Watch(CLAIMS, self._pods_that_lost_it)

    def _pods_that_lost_it(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        return (
            map(meta.key, self.client.indexed(PODS, matching.by_used_claim, str(meta.key(old))))
            if old and not new
            else ()
        )

    async def reconcile(self, key: ObjectKey) -> None:
        pod = self.client.find(PODS, key)
        if pod is None or meta.is_deleting(pod):
            return
        for volume in _ephemeral(pod):
            name, template = f"{key.name}-{volume['name']}", volume["ephemeral"]["volumeClaimTemplate"]
            failure = f"ephemeral volume {volume['name']}"
            if claim := self.client.find(CLAIMS, ObjectKey(key.namespace, name)):
                if meta.controller_uid(claim) != meta.uid(pod):
                    foreign = f"PVC {key.namespace}/{name} was not created for pod {key} (pod is not owner)"
                    await self.events.warning(pod, "FailedBinding", f"{failure}: {foreign}")
                continue
            owned = meta.with_metadata(
                template, namespace=key.namespace, name=name, ownerReferences=[meta.owner_reference(pod)]
            )
            try:
                await self.client.create(CLAIMS, owned)
            except StatusError as error:
                await self.events.warning(pod, "FailedBinding", f"{failure}: create PVC {name}: {error}")
                raise
