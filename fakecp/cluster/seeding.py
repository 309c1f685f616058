"""Put objects into a cluster that is starting."""

from collections.abc import Iterable, Sequence
from ipaddress import IPv4Network
from pathlib import Path

from fakecp.api import conditions, meta
from fakecp.api.errors import AlreadyExists, StatusError, UsageError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.control.plane import ControlPlane
from fakecp.registry.managed import entries
from fakecp.registry.served import Served
from fakecp.schema.decode import DecodeError
from fakecp.sdk.extension import Extension, Seeder
from fakecp.sdk.plugin import OpenShiftRules
from fakecp.storage.store import Write


class Seeding(Seeder):
    def __init__(self, plane: ControlPlane, openshift_rules: OpenShiftRules, service_range: str) -> None:
        self.service_range = IPv4Network(service_range)
        self._plane, self.clock, self.entropy, self.openshift_rules = plane, plane.clock, plane.entropy, openshift_rules

    def plant(self, objects: Iterable[Object]) -> None:
        now, writes = self.clock.timestamp(), []
        for obj in objects:
            for condition in conditions.of(obj):
                condition["lastTransitionTime"] = now
            if "managedFields" in obj["metadata"]:
                entries.stamp(obj, now)
            stamped = meta.with_metadata(obj, uid=self.entropy.uid(), creationTimestamp=now)
            writes.append(Write(self._served(obj).resource.name, stamped))
        self._plane.store.commit(writes)

    async def apply(self, objects: Iterable[Object]) -> None:
        client = self._plane.client
        for obj in objects:
            resource, name = self._served(obj).resource, meta.dig(obj, "metadata", "name") or ""
            namespace = (meta.dig(obj, "metadata", "namespace") or "default") if resource.namespaced else None
            placed = meta.with_metadata(obj | {"metadata": obj.get("metadata") or {}}, namespace=namespace)
            try:
                try:
                    await client.create(resource, placed)
                except AlreadyExists:
                    await client.patch(resource, meta.key(placed), placed)
            except StatusError as error:
                raise UsageError(f"{obj['kind']} {name!r} was refused: {error}") from None
            if obj["kind"] == "Namespace":
                # Its default service account has to be there before its pods.
                await self._plane.manager.settle(None)

    async def apply_objects_of(self, extension: Extension) -> None:
        from fakecp.files import manifests

        for obj in manifests.in_order([obj for source in extension.objects for obj in manifests.load(source)]):
            await self._apply_strictly(obj)

    async def apply_files(self, paths: Sequence[Path]) -> None:
        from fakecp.files import manifests

        for file, obj in manifests.with_their_files(paths):
            try:
                await self._apply_strictly(obj)
            except UsageError as error:
                raise UsageError(f"{file}: {error}") from None

    async def _apply_strictly(self, obj: Object) -> None:
        """As kubectl does, this refuses a field that the kind does not have."""
        try:
            problems = [f"unknown field {quote(path)}" for path in self._served(obj).shape.decode(obj)[1]]
        except DecodeError as error:
            problems = [str(error)]
        if problems:
            raise UsageError(f"{obj['kind']} {meta.dig(obj, 'metadata', 'name') or ''!r}: {', '.join(problems)}")
        await self.apply([obj])

    def _served(self, obj: Object) -> Served:
        served = self._plane.catalog.find_kind(obj["apiVersion"], obj["kind"])
        if served is None:
            raise UsageError(f'no matches for kind "{obj["kind"]}" in version "{obj["apiVersion"]}"')
        return served
