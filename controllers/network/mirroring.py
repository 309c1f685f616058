"""EndpointSlices for the hand-written Endpoints of a Service without a selector."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINT_SLICES, ENDPOINTS, SERVICES
from fakecp.controllers.network import backends, packing
from fakecp.sdk.controller import Context, Controller, Watch, itself

SKIP = "endpointslice.kubernetes.io/skip-mirror"
ENDPOINTS_PER_SUBSET = 1000
_NOT_COPIED = (backends.TRIGGER_TIME, "kubectl.kubernetes.io/last-applied-configuration")


def _mirrored(endpoints: Object) -> dict[packing.Shape, list[Object]]:
    wanted: dict[packing.Shape, list[Object]] = {}
    for subset in endpoints.get("subsets", ()):
        listed = [(a, side == "addresses") for side in ("addresses", "notReadyAddresses") for a in subset.get(side, ())]
        for address, ready in listed[:ENDPOINTS_PER_SUBSET]:
            shape = packing.shape_of("IPv6" if ":" in address["ip"] else "IPv4", subset.get("ports"))
            shared = {name: value for name, value in address.items() if name != "ip"}
            wanted.setdefault(shape, []).append(
                {"addresses": [address["ip"]], "conditions": {"ready": ready}, **shared}
            )
    return wanted


class SliceMirror(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._packer = packing.Packer(
            self.client, "endpointslicemirroring-controller.k8s.io", ENDPOINTS_PER_SUBSET, rebuilds=True
        )

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SERVICES, itself)
        yield Watch(ENDPOINTS, itself)
        yield Watch(ENDPOINT_SLICES, self._packer.services_of)

    async def reconcile(self, key: ObjectKey) -> None:
        service, endpoints = self.client.find(SERVICES, key), self.client.find(ENDPOINTS, key)
        if not service or not endpoints or "selector" in service["spec"] or meta.labels(endpoints).get(SKIP) == "true":
            await self._packer.delete(self._packer.slices(key))
            return
        annotations = {name: text for name, text in meta.annotations(endpoints).items() if name not in _NOT_COPIED}
        await self._packer.write(
            endpoints, {"labels": meta.labels(endpoints), "annotations": annotations}, _mirrored(endpoints)
        )
