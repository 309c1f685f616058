"""EndpointSlices for the hand-written Endpoints of a Service without a selector."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINT_SLICES, ENDPOINTS, SERVICES
from fakecp.controllers.network import backends, packing
from fakecp.sdk.controller import Context, Controller, Watch, itself

SKIP = "endpointslice.kubernetes.io/skip-mirror"
LEADER = "control-plane.alpha.kubernetes.io/leader"
ENDPOINTS_PER_SUBSET = 1000
_NOT_COPIED = (backends.TRIGGER_TIME, "kubectl.kubernetes.io/last-applied-configuration")


def _is_skipped(endpoints: Object) -> bool:
    return meta.labels(endpoints).get(SKIP) == "true" or LEADER in meta.annotations(endpoints)


def _repacked(endpoints: Object) -> list[tuple[list[Object], list[tuple[Object, bool]]]]:
    """Ports that have the same addresses, with those and their readiness. Not ready outweighs ready."""
    addresses: dict[tuple[str, str], Object] = {}
    offering: dict[tuple[tuple[str, object], ...], dict[tuple[str, str], bool]] = {}
    for subset in endpoints.get("subsets", ()):
        for port in subset.get("ports") or [{}]:
            states = offering.setdefault(tuple(port.items()), {})
            for side in ("addresses", "notReadyAddresses"):
                for address in subset.get(side, ()):
                    addresses.setdefault(key := (address["ip"], meta.dig(address, "targetRef", "uid") or ""), address)
                    states[key] = states.get(key, True) and side == "addresses"
    groups: dict[tuple[tuple[tuple[str, str], bool], ...], list[Object]] = {}
    for fields, states in offering.items():
        ready_first = tuple(sorted(states.items(), key=lambda item: (not item[1], item[0])))
        groups.setdefault(ready_first, []).extend([dict(fields)] if fields else [])
    return [(ports, [(addresses[key], ready) for key, ready in members]) for members, ports in groups.items()]


def _mirrored(endpoints: Object) -> dict[packing.Shape, list[Object]]:
    wanted: dict[packing.Shape, list[Object]] = {}
    for ports, listed in _repacked(endpoints):
        for address, ready in listed[:ENDPOINTS_PER_SUBSET]:
            shape = packing.shape_of("IPv6" if ":" in address["ip"] else "IPv4", ports)
            shared = {name: value for name, value in address.items() if name != "ip"}
            wanted.setdefault(shape, []).append(
                {"addresses": [address["ip"]], "conditions": {"ready": ready}, **shared}
            )
    return wanted


class SliceMirror(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._packer = packing.Packer(
            self.client, "endpointslicemirroring-controller.k8s.io", ENDPOINTS_PER_SUBSET, mirrors=True
        )

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(SERVICES, itself)
        yield Watch(ENDPOINTS, itself)
        yield Watch(ENDPOINT_SLICES, self._packer.services_of)

    async def reconcile(self, key: ObjectKey) -> None:
        service, endpoints = self.client.find(SERVICES, key), self.client.find(ENDPOINTS, key)
        if not service or not endpoints or "selector" in service["spec"] or _is_skipped(endpoints):
            await self._packer.delete(self._packer.slices(key))
            return
        annotations = {name: text for name, text in meta.annotations(endpoints).items() if name not in _NOT_COPIED}
        await self._packer.write(
            endpoints, {"labels": meta.labels(endpoints), "annotations": annotations}, _mirrored(endpoints)
        )
