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
HINT_MODES = ("service.kubernetes.io/topology-aware-hints", "service.kubernetes.io/topology-mode")
NO_AUTOMATIC_HINTS = "fakecp does not implement the topology mode Auto: use spec.trafficDistribution"


class SliceWriter(backends.ServiceFollower):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._packer = packing.Packer(self.client, "endpointslice-controller.k8s.io", ENDPOINTS_PER_SLICE)
        self._short_of_nodes: dict[ObjectKey, None] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(ENDPOINT_SLICES, self._packer.services_of)
        yield Watch(NODES, lambda old, new: () if old else self._short_of_nodes)

    async def reconcile(self, key: ObjectKey) -> None:
        """The slices of a deleted Service are left to the garbage collector."""
        self._short_of_nodes.pop(key, None)
        service = self.client.find(SERVICES, key)
        if service is None or backends.selector_of(service) is None:
            return
        members, stranded = self.backends(service), []
        automatic = _wants_automatic_hints(service)
        distribution = None if automatic else service["spec"].get("trafficDistribution")
        wanted: dict[packing.Shape, list[Object]] = {}
        for pod in members:
            node = self.client.find(NODES, ObjectKey("", pods.node_name(pod)))
            if node is None and not service["spec"].get("publishNotReadyAddresses"):
                stranded.append(pod)
                self._short_of_nodes[key] = None
                continue
            shape = packing.shape_of("IPv4", backends.ports_of(service, pod))
            wanted.setdefault(shape, []).append(_endpoint(service, pod, node, distribution))
        metadata = {
            "labels": backends.inherited_labels(service),
            "annotations": {backends.TRIGGER_TIME: backends.trigger_time(service, members)},
        }
        await self._packer.write(service, metadata, wanted or {packing.shape_of("IPv4", None): []})
        if stranded:
            await self.events.warning(service, "FailedToUpdateEndpointSlices", _skipping(key, stranded))
        if automatic:
            await self.events.warning(service, "TopologyAwareHintsDisabled", NO_AUTOMATIC_HINTS)
        await reconciling.pace(len(members))


def _wants_automatic_hints(service: Object) -> bool:
    annotations = meta.annotations(service)
    return next((annotations[name] for name in HINT_MODES if name in annotations), "") in ("Auto", "auto")


def _skipping(service: ObjectKey, stranded: list[Object]) -> str:
    causes = ", ".join(
        f"skipping Pod {meta.name(pod)} for Service {service}: Node {pods.node_name(pod)} Not Found" for pod in stranded
    )
    return f"Error updating Endpoint Slices for Service {service}: {f'[{causes}]' if stranded[1:] else causes}"


def _endpoint(service: Object, pod: Object, node: Object | None, distribution: str | None) -> Object:
    serving, terminating = pods.is_ready(pod), meta.is_deleting(pod)
    ready = service["spec"].get("publishNotReadyAddresses", False) or (serving and not terminating)
    endpoint = {
        "addresses": [backends.address_of(pod)],
        "conditions": {"ready": ready, "serving": serving, "terminating": terminating},
        **backends.identity_of(service, pod),
    }
    zone = node and meta.labels(node).get("topology.kubernetes.io/zone")
    meta.put(endpoint, "zone", zone)
    if ready and distribution:
        hints: Object = {"forZones": [{"name": zone}]} if zone else {}
        meta.put(hints, "forNodes", distribution == "PreferSameNode" and [{"name": pods.node_name(pod)}])
        meta.put(endpoint, "hints", hints)
    return endpoint
