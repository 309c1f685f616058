import functools
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, RESOURCE_QUOTAS, Resource
from fakecp.controllers.core import reconciling
from fakecp.domain import quota, resource_lists
from fakecp.domain.resource_lists import ResourceList
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

AUDIT_SECONDS = 300


class QuotaCounter(Controller[ObjectKey]):
    """Count what a namespace uses into the status of its quotas.

    Admission adds what is created, so only a changed quota or released usage is counted at once. Anything else is
    checked five minutes later, which gives back the charge of a write that failed after admission.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watched: set[str] = set()
        """Only resources that some quota limits."""
        self._due: dict[ObjectKey, float] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(RESOURCE_QUOTAS, self._quota_changed)
        yield Watch(CRDS, lambda old, new: self._count_in(0, self.client.list(RESOURCE_QUOTAS)))

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        current = self.client.find(RESOURCE_QUOTAS, key)
        if current is None:
            self._due.pop(key, None)
            return None
        if self._due.get(key, 0) > self.clock.now():
            return Requeue(at=self._due[key])
        hard = current["spec"].get("hard", {})
        consumers = set(map(quota.consumer_of, hard))
        resources = [
            resource for resource in self.client.served() if resource.namespaced and resource.name in consumers
        ]
        used = {name: amount for name, amount in current["status"].get("used", {}).items() if name in hard}
        counted, releases = 0, list[float | None]()
        for resource in resources:
            self._watch(resource)
            objects = self.client.list(resource, key.namespace)
            total = resource_lists.write(self._total(current, resource, objects))
            used |= {name: total.get(name, "0") for name in hard if quota.consumer_of(name) == resource.name}
            counted += len(objects)
            releases += map(quota.released_at, objects if resource.name == "pods" else ())
        self._due.pop(key, None)
        try:
            await reconciling.write_status(self.client, RESOURCE_QUOTAS, current, {"hard": hard, "used": used})
        except StatusError:
            self._count_in(0, [current])
            raise
        for release in releases:
            if release is not None and release >= self.clock.now():
                self._due[key] = min(self._due.get(key, release + 1), release + 1)
        await reconciling.pace(counted)
        return reconciling.soonest([self._due.get(key)])

    def _total(self, limiting: Object, resource: Resource, objects: Iterable[Object]) -> ResourceList:
        now, scoped = self.clock.now(), (obj for obj in objects if quota.in_scope(limiting, resource.name, obj))
        return functools.reduce(resource_lists.add, (quota.usage(resource.name, obj, now) for obj in scoped), {})

    def _watch(self, resource: Resource) -> None:
        if resource.name not in self._watched:
            self._watched.add(resource.name)
            self.context.worker.watch(Watch(resource, functools.partial(self._object_changed, resource.name)))

    def _quota_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        only_status = (
            old and new and old["spec"] == new["spec"] and new["status"].get("hard") == new["spec"].get("hard")
        )
        return self._count_in(AUDIT_SECONDS if only_status else 0, filter(None, [new or old]))

    def _object_changed(self, resource: str, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        nearby = [each for state in (new or old,) if state for each in self._quotas_on(resource, meta.namespace(state))]
        if not nearby or old is None or new is None:
            return self._count_in(0 if old else AUDIT_SECONDS, nearby)

        def footprint(obj: Object) -> object:
            scopes = [quota.in_scope(each, resource, obj) for each in nearby]
            return quota.usage(resource, obj, self.clock.now()), scopes, quota.released_at(obj)

        return self._count_in(0, nearby if footprint(old) != footprint(new) else ())

    def _quotas_on(self, resource: str, namespace: str) -> list[Object]:
        nearby = self.client.list(RESOURCE_QUOTAS, namespace)
        return [each for each in nearby if resource in map(quota.consumer_of, each["spec"].get("hard", ()))]

    def _count_in(self, seconds: int, quotas: Iterable[Object]) -> list[ObjectKey]:
        keys, when = list(map(meta.key, quotas)), self.clock.now() + seconds
        for key in keys:
            self._due[key] = min(self._due.get(key, when), when)
        return keys
