"""Keep objects as they should be, and say in an event what had to be done."""

from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import KUBE_DESCHEDULERS, SERVICE_MONITORS, SERVICES, Resource
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler_operator import NAMESPACE
from fakecp.sdk.events import EventRecorder
from fakecp.sdk.protocols import Client, Propagation

IMMUTABLE = (("roleRef",), ("spec", "selector", "matchLabels"), ("spec", "selector", "matchExpressions"))
ALLOCATED = ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")


@dataclass(frozen=True)
class Wanted:
    resource: Resource
    name: str
    content: Object = field(default_factory=dict)
    """Its top-level fields replace the object's; labels and annotations are added to those that it has."""
    optional: bool = False
    """Skipped where the server lacks its kind, or the role that it binds."""

    @property
    def key(self) -> ObjectKey:
        return ObjectKey(NAMESPACE if self.resource.namespaced else "", self.name)

    def __str__(self) -> str:
        kind = ".".join(filter(None, (self.resource.kind, self.resource.group)))
        return f"{kind}/{self.name}" + (f" -n {NAMESPACE}" if self.resource.namespaced else "")


@dataclass(frozen=True)
class Applier:
    """Reads with `get`, because upstream's role names the RBAC objects and so does not allow a list."""

    client: Client
    events: EventRecorder
    log: Log
    owner: Object

    async def find(self, wanted: Wanted) -> Object | None:
        try:
            return await self.client.get(wanted.resource, wanted.key)
        except NotFound:
            return None

    async def apply(self, wanted: Wanted) -> Object | None:
        try:
            return await self._apply(wanted)
        except NotFound as error:
            if not wanted.optional:
                raise
            self.log.info(2, "Skipping a monitoring object", object=wanted, cause=error)
            return None

    async def delete(self, wanted: Wanted) -> None:
        if existing := await self.find(wanted):
            await self._delete(wanted, existing)

    async def _apply(self, wanted: Wanted) -> Object:
        kind, existing = wanted.resource.kind, await self.find(wanted)
        if existing and any(meta.dig(existing, *path) != meta.dig(wanted.content, *path) for path in IMMUTABLE):
            await self._delete(wanted, existing)
            existing = None
        if existing is None:
            created = await self.client.create(
                wanted.resource, self._merged(wanted, {"metadata": wanted.key._asdict()})
            )
            await self._report(f"{kind}Created", f"Created {wanted} because it was missing")
            return created
        if (merged := self._merged(wanted, existing)) == existing:
            return existing
        # Only the server knows its defaults, so only it can tell whether this changes anything.
        updated = await self.client.update(wanted.resource, merged)
        if updated["metadata"]["resourceVersion"] != existing["metadata"]["resourceVersion"]:
            await self._report(f"{kind}Updated", f"Updated {wanted} because it changed")
        return updated

    def _merged(self, wanted: Wanted, existing: Object) -> Object:
        metadata = existing["metadata"]
        for name, entries in wanted.content.get("metadata", {}).items():
            metadata = metadata | {name: (metadata.get(name) or {}) | entries}
        if wanted.resource != SERVICE_MONITORS:
            reference = meta.owner_reference(self.owner, controller=False)
            metadata = metadata | {"ownerReferences": [reference | {"apiVersion": KUBE_DESCHEDULERS.api_version}]}
        merged = existing | wanted.content | {"metadata": metadata}
        if wanted.resource == SERVICES:
            merged["spec"] = merged["spec"] | {k: v for k, v in existing.get("spec", {}).items() if k in ALLOCATED}
        return merged

    async def _delete(self, wanted: Wanted, existing: Object) -> None:
        await self.client.delete(
            wanted.resource, wanted.key, uid=meta.uid(existing), propagation=Propagation.BACKGROUND
        )
        await self._report(f"{wanted.resource.kind}Deleted", f"Deleted {wanted}")

    async def _report(self, reason: str, message: str) -> None:
        self.log.info(2, message)
        await self.events.normal(self.owner, reason, message)
