"""Spread endpoints over EndpointSlices with few writes: an endpoint stays in the slice that it is in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINT_SLICES
from fakecp.controllers.network import backends
from fakecp.sdk.protocols import Client

SERVICE_NAME = "kubernetes.io/service-name"
MANAGED_BY = "endpointslice.kubernetes.io/managed-by"

Shape = tuple[str, bytes]
"""What all endpoints of one slice share: the address type, and the ports as JSON."""


def shape_of(address_type: str, ports: Iterable[Object] | None) -> Shape:
    named = sorted(({"name": ""} | port for port in ports or ()), key=lambda port: port["name"])
    return address_type, orjson.dumps(named, option=orjson.OPT_SORT_KEYS)


def by_writer_and_service(endpoint_slice: Object) -> Iterable[str]:
    labels = meta.labels(endpoint_slice)
    return (f"{labels.get(MANAGED_BY)}/{meta.namespace(endpoint_slice)}/{labels.get(SERVICE_NAME)}",)


def _identity(endpoint: Object) -> tuple[str, str]:
    return endpoint["addresses"][0], endpoint.get("targetRef", {}).get("uid", "")


@dataclass
class _Plan:
    shape: Shape
    existing: Object | None
    endpoints: list[Object] = field(default_factory=list)


@dataclass(frozen=True)
class Packer:
    client: Client
    writer: str
    """The value of the managed-by label."""
    capacity: int
    mirrors: bool = False
    """A mirror's slice has only the annotations given, and loses its `generateName` when it changes."""

    def services_of(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        for state in (old, new):
            if state and meta.labels(state).get(MANAGED_BY) == self.writer and SERVICE_NAME in meta.labels(state):
                yield ObjectKey(meta.namespace(state), meta.labels(state)[SERVICE_NAME])

    def slices(self, key: ObjectKey) -> list[Object]:
        found = self.client.indexed(ENDPOINT_SLICES, by_writer_and_service, f"{self.writer}/{key}")
        return [each for each in found if not meta.is_deleting(each)]

    async def write(self, owner: Object, metadata: Object, wanted: dict[Shape, list[Object]]) -> None:
        """A shape without endpoints gets an empty slice. `metadata` has the labels and annotations."""
        key, existing = meta.key(owner), self.slices(meta.key(owner))
        owned = [each for each in existing if meta.controller_uid(each) == meta.uid(owner)]
        plans = [plan for shape, endpoints in wanted.items() for plan in self._plan(shape, endpoints, owned)]
        used = {meta.name(plan.existing) for plan in plans if plan.existing}
        spare = [each for each in existing if meta.name(each) not in used]
        labels = metadata["labels"] | {SERVICE_NAME: key.name, MANAGED_BY: self.writer}
        for plan in plans:
            address_type, ports = plan.shape
            reusable = (each for each in spare if each in owned and each["addressType"] == address_type)
            if plan.existing is None and (reused := next(reusable, None)):
                spare.remove(reused)
                plan.existing = reused
            content = {
                "addressType": address_type,
                "endpoints": plan.endpoints or None,
                "ports": orjson.loads(ports) or None,
            }
            if plan.existing:
                await self._update(plan.existing, content, labels, metadata["annotations"])
            elif not meta.is_deleting(owner):
                born = {
                    "namespace": key.namespace,
                    "generateName": f"{key.name}-",
                    "ownerReferences": [meta.owner_reference(owner)],
                }
                with backends.unless_terminating():
                    await self.client.create(
                        ENDPOINT_SLICES, {"metadata": metadata | born | {"labels": labels}} | content
                    )
        await self.delete(spare)

    async def _update(self, existing: Object, content: Object, labels: Object, annotations: Object) -> None:
        changed = meta.labels(existing) != labels or any((existing[name] or None) != v for name, v in content.items())
        if self.mirrors and (changed or meta.annotations(existing) != annotations):
            reused = shape_of(existing["addressType"], existing["ports"]) != shape_of(
                content["addressType"], content["ports"]
            )
            prefix = f"{labels[SERVICE_NAME]}-" if reused else None
            existing = meta.with_metadata(existing, annotations=annotations, generateName=prefix)
        elif changed:
            existing = meta.with_metadata(existing, annotations=meta.annotations(existing) | annotations)
        else:
            return
        await self.client.update(ENDPOINT_SLICES, meta.with_metadata(existing | content, labels=labels))

    async def delete(self, slices: Iterable[Object]) -> None:
        for each in slices:
            await self.client.delete(ENDPOINT_SLICES, meta.key(each), uid=meta.uid(each))

    def _plan(self, shape: Shape, endpoints: list[Object], owned: Sequence[Object]) -> list[_Plan]:
        unplaced = {_identity(endpoint): endpoint for endpoint in endpoints}
        plans = []
        for each in owned:
            if shape_of(each["addressType"], each["ports"]) == shape:
                staying = (unplaced.pop(_identity(endpoint), None) for endpoint in each["endpoints"] or ())
                plans.append(_Plan(shape, each, list(filter(None, staying))))
        for endpoint in unplaced.values():
            roomy = next((plan for plan in plans if len(plan.endpoints) < self.capacity), None)
            if roomy is None:
                plans.append(roomy := _Plan(shape, None))
            roomy.endpoints.append(endpoint)
        return [plan for plan in plans if plan.endpoints] or plans[:1] or [_Plan(shape, None)]
