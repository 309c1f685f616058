"""The EndpointSlices of a Service that has a selector."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINT_SLICES, NODES, SERVICES
from fakecp.controllers.core import reconciling
from fakecp.controllers.network import backends, packing
from fakecp.domain import pods
from fakecp.sdk.controller import Context, Watch

ENDPOINTS_PER_SLICE = 100


class SliceWriter(backends.ServiceFollower):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._packer = packing.Packer(self.client, "endpointslice-controller.k8s.io", ENDPOINTS_PER_SLICE)

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(ENDPOINT_SLICES, self._packer.services_of)

    async def reconcile(self, key: ObjectKey) -> None:
        """The slices of a deleted Service are left to the garbage collector."""
        service = self.client.find(SERVICES, key)
        if service is None or meta.is_deleting(service) or backends.selector_of(service) is None:
            return
        members = self.backends(service)
        wanted: dict[packing.Shape, list[Object]] = {}
        for pod in members:
            shape = packing.shape_of("IPv4", backends.ports_of(service, pod))
            wanted.setdefault(shape, []).append(self._endpoint(service, pod))
        metadata = {
            "labels": backends.inherited_labels(service),
            "annotations": {backends.TRIGGER_TIME: backends.trigger_time(service, members)},
        }
        await self._packer.write(service, metadata, wanted or {packing.shape_of("IPv4", None): []})
        await reconciling.pace(len(members))

    def _endpoint(self, service: Object, pod: Object) -> Object:
        serving, terminating = pods.is_ready(pod), meta.is_deleting(pod)
        ready = service["spec"].get("publishNotReadyAddresses", False) or (serving and not terminating)
        endpoint = {
            "addresses": [pod["status"]["podIP"]],
            "conditions": {"ready": ready, "serving": serving, "terminating": terminating},
            **backends.identity_of(service, pod),
        }
        node = self.client.find(NODES, ObjectKey("", pods.node_name(pod)))
        zone = node and meta.labels(node).get("topology.kubernetes.io/zone")
        meta.put(endpoint, "zone", zone)
        if ready and (distribution := service["spec"].get("trafficDistribution")):
            hints: Object = {"forZones": [{"name": zone}]} if zone else {}
            meta.put(hints, "forNodes", distribution == "PreferSameNode" and [{"name": pods.node_name(pod)}])
            meta.put(endpoint, "hints", hints)
        return endpoint
