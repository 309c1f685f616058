"""Makes a pod's ResourceClaims from their templates, and frees a claim when its pods are done."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.errors import NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, RESOURCE_CLAIM_TEMPLATES, RESOURCE_CLAIMS, Resource
from fakecp.domain import device_claims, pods
from fakecp.sdk import cache
from fakecp.sdk.controller import Controller, Watch

POD_CLAIM_NAME = "resource.kubernetes.io/pod-claim-name"
MAX_PREFIX = 57

Key = tuple[Resource, ObjectKey]


def _is_done(pod: Object) -> bool:
    return pods.is_finished(pod) or (meta.is_deleting(pod) and not pods.node_name(pod))


class ClaimController(Controller[Key]):
    def watches(self) -> Iterable[Watch[Key]]:
        yield Watch(PODS, self._after_pod_change)
        yield Watch(RESOURCE_CLAIMS, self._after_claim_change)
        yield Watch(RESOURCE_CLAIM_TEMPLATES, self._after_template_change)

    def _after_pod_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        pod = new or old or {}
        if "resourceClaims" not in pod["spec"]:
            return ()
        return [(PODS, meta.key(pod)), *((RESOURCE_CLAIMS, key) for _, key in device_claims.of(pod) if key)]

    def _after_claim_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        key = meta.key(new or old or {})
        users = self.client.indexed(PODS, device_claims.by_claim, str(key))
        return [(RESOURCE_CLAIMS, key), *((PODS, meta.key(pod)) for pod in users)]

    def _after_template_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        self.context.worker.retry_failed()
        return ()

    async def reconcile(self, key: Key) -> None:
        if (obj := self.client.find(*key)) is None:
            return
        if key[0] is RESOURCE_CLAIMS:
            await self._release(obj)
        elif not meta.is_deleting(obj):
            await self._provide(obj)

    async def _provide(self, pod: Object) -> None:
        made = []
        for entry, key in device_claims.of(pod):
            claim = self.client.find(RESOURCE_CLAIMS, key) if key else None
            if "resourceClaimTemplateName" in entry and claim is None and not _is_done(pod):
                made.append({"name": entry["name"], "resourceClaimName": meta.name(await self._claim_for(pod, entry))})
            # A pod that went round the scheduler.
            elif claim and pods.node_name(pod) and not _is_done(pod) and _can_join(claim, pod):
                await self.client.update(RESOURCE_CLAIMS, device_claims.reserved_for(claim, pod), "status")
        if made:
            statuses = {each["name"]: each for each in (*pod["status"].get("resourceClaimStatuses", ()), *made)}
            patch = {"status": {"resourceClaimStatuses": list(statuses.values())}}
            await self.client.patch(PODS, meta.key(pod), patch, subresource="status")

    async def _claim_for(self, pod: Object, entry: Object) -> Object:
        for claim in self.client.indexed(RESOURCE_CLAIMS, cache.by_owner, meta.uid(pod)):
            if meta.annotations(claim).get(POD_CLAIM_NAME) == entry["name"]:
                return claim
        try:
            return await self.client.create(RESOURCE_CLAIMS, self._from_template(pod, entry))
        except StatusError as error:
            doing = "" if isinstance(error, NotFound) else "create ResourceClaim : "
            message = f"PodResourceClaim {entry['name']}: {doing}{error}"
            await self.events.warning(pod, "FailedResourceClaimCreation", message)
            raise

    def _from_template(self, pod: Object, entry: Object) -> Object:
        name = entry["resourceClaimTemplateName"]
        if (template := self.client.find(RESOURCE_CLAIM_TEMPLATES, ObjectKey(meta.namespace(pod), name))) is None:
            missing = f'resourceclaimtemplate.resource.k8s.io "{name}" not found'
            raise NotFound(f'resource claim template "{name}": {missing}')
        given, parts = template["spec"].get("metadata", {}), (meta.name(pod), entry["name"])
        prefix = f"{parts[0]}-{parts[1]}-"
        if len(prefix) > MAX_PREFIX:
            prefix = "-".join(part[: len(part) * MAX_PREFIX // len(prefix)] for part in parts)
        metadata = {
            "namespace": meta.namespace(pod),
            "generateName": prefix,
            "ownerReferences": [meta.owner_reference(pod)],
            "labels": given.get("labels"),
            "annotations": given.get("annotations", {}) | {POD_CLAIM_NAME: entry["name"]},
        }
        return {"metadata": metadata, "spec": template["spec"]["spec"]}

    async def _release(self, claim: Object) -> None:
        before, status = device_claims.consumers(claim), dict(claim["status"])
        staying = [each for each in before if await self._still_uses(meta.namespace(claim), each)]
        is_ours = device_claims.FINALIZER in meta.finalizers(claim)
        is_free = is_ours and not staying and bool(before or meta.is_deleting(claim))
        meta.put(status, "reservedFor", staying)
        if is_free:
            status.pop("allocation", None)
            status.pop("devices", None)
        if status != claim["status"]:
            claim = await self.client.update(RESOURCE_CLAIMS, claim | {"status": status}, "status")
        if is_free:
            rest = [each for each in meta.finalizers(claim) if each != device_claims.FINALIZER]
            await self.client.update(RESOURCE_CLAIMS, meta.with_metadata(claim, finalizers=rest))
        owner = meta.controller_of(claim)
        if not staying and owner and owner["kind"] == PODS.kind:
            pod = self.client.find(PODS, ObjectKey(meta.namespace(claim), owner["name"]))
            # If the pod is gone, the garbage collector takes the claim.
            if pod and (meta.uid(pod) != owner["uid"] or _is_done(pod)):
                await self.client.delete(RESOURCE_CLAIMS, meta.key(claim), uid=meta.uid(claim))

    async def _still_uses(self, namespace: str, consumer: Object) -> bool:
        if (consumer.get("apiGroup", ""), consumer["resource"]) != ("", "pods"):
            return True
        try:
            # A cache may not have heard of the pod yet.
            pod = await self.client.get(PODS, ObjectKey(namespace, consumer["name"]))
        except NotFound:
            return False
        return meta.uid(pod) == consumer["uid"] and not _is_done(pod)


def _can_join(claim: Object, pod: Object) -> bool:
    return "allocation" in claim["status"] and not device_claims.is_reserved_for(claim, pod)
