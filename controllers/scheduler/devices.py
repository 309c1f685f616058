"""DynamicResources: a pod goes only where its ResourceClaims can have their devices."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import DEVICE_CLASSES, RESOURCE_CLAIMS, RESOURCE_SLICES
from fakecp.controllers.scheduler import allocator
from fakecp.controllers.scheduler.refusal import NoDeviceClass, Refusal
from fakecp.controllers.scheduler.state import NodeInfo
from fakecp.domain import device_claims, placement
from fakecp.sdk.protocols import Client

WATCHED = (RESOURCE_CLAIMS, RESOURCE_SLICES, DEVICE_CLASSES)


def claims_of(pod: Object, client: Client) -> list[Object] | None:
    """None until all of them can be used. Upstream holds such a pod back without a word."""
    found = {}
    for entry, key in device_claims.of(pod):
        claim = client.find(RESOURCE_CLAIMS, key) if key else None
        if claim is None or meta.is_deleting(claim):
            return None
        if "resourceClaimTemplateName" in entry and meta.controller_uid(claim) != meta.uid(pod):
            return None
        found[key] = claim
    return list(found.values())


class Devices:
    """For a pod that has claims. Raises NoNodeCanFit."""

    def __init__(self, pod: Object, client: Client) -> None:
        self._pod, self._client = pod, client
        claims = claims_of(pod, client) or []
        self._allocated = [claim for claim in claims if "allocation" in claim["status"]]
        self._open = [claim for claim in claims if "allocation" not in claim["status"]]
        self._classes = {meta.name(each): each for each in client.list(DEVICE_CLASSES)}
        for request in (each for claim in self._open for ways in allocator.alternatives(claim) for each in ways):
            if (name := request.spec["deviceClassName"]) not in self._classes:
                raise NoDeviceClass(f"request {request.name}: device class {name} does not exist")
        self._used = {
            allocator.id_of(result)
            for claim in client.list(RESOURCE_CLAIMS)
            for result in meta.dig(claim, "status", "allocation", "devices", "results") or ()
            if not result.get("adminAccess")
        }
        self._allocations: dict[str, list[Object]] = {}
        self._out_of_reach: dict[str, Object] = {}

    def refusal(self, node: NodeInfo) -> Refusal | None:
        """Raises SchedulingError."""
        elsewhere = {meta.name(claim): claim for claim in self._allocated if not _is_available(claim, node.node)}
        if elsewhere:
            self._out_of_reach |= elsewhere
            return Refusal(("resourceclaim not available on the node",))
        chooser = allocator.Allocator(node.node, self._client.list(RESOURCE_SLICES), self._classes, self._used)
        if (found := chooser.allocate(self._open)) is None:
            return Refusal(("cannot allocate all claims",))
        self._allocations[node.name] = found
        return None

    async def reserve(self, node: NodeInfo) -> None:
        for claim in self._allocated:
            if not device_claims.is_reserved_for(claim, self._pod):
                await self._client.update(RESOURCE_CLAIMS, device_claims.reserved_for(claim, self._pod), "status")
        for claim, allocation in zip(self._open, self._allocations[node.name], strict=True):
            if device_claims.FINALIZER not in meta.finalizers(claim):
                protected = meta.with_metadata(claim, finalizers=[*meta.finalizers(claim), device_claims.FINALIZER])
                claim = await self._client.update(RESOURCE_CLAIMS, protected)
            reserved = device_claims.reserved_for(claim, self._pod, allocation=allocation)
            await self._client.update(RESOURCE_CLAIMS, reserved, "status")

    async def give_up_one(self) -> str:
        """For a pod that no node takes: free a claim that ties it to the wrong ones. Returns what the message says."""
        for claim in self._out_of_reach.values():
            if all(each["uid"] == meta.uid(self._pod) for each in device_claims.consumers(claim)):
                await self._client.update(RESOURCE_CLAIMS, claim | {"status": {}}, "status")
                return "deallocation of ResourceClaim completed"
        return "still not schedulable"


def _is_available(claim: Object, node: Object) -> bool:
    terms = meta.dig(claim, "status", "allocation", "nodeSelector", "nodeSelectorTerms")
    return terms is None or any(placement.term_matches(term, node) for term in terms)
