import functools
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, NAMESPACES, Resource
from fakecp.domain import quota, resource_lists
from fakecp.domain.resource_lists import ZERO, ResourceList
from fakecp.openshift import cluster_quotas
from fakecp.openshift.cluster_quotas import CLUSTER_QUOTAS
from fakecp.sdk.controller import Context, Controller, Requeue, Watch

AUDIT_SECONDS = 300


class ClusterQuotaCounter(Controller[str]):
    """Count what the selected namespaces use into the status of a cluster quota.

    Admission adds what is created. So a new object or status is only checked five minutes later, and all else at once.
    """

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._watched: set[str] = set()
        self._awaiting_audit: set[str] = set()

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(CLUSTER_QUOTAS, self._quota_changed)
        yield Watch(NAMESPACES, lambda old, new: map(meta.name, self._selecting(old) + self._selecting(new)))
        yield Watch(CRDS, lambda old, new: map(meta.name, self.client.list(CLUSTER_QUOTAS)))

    def _selecting(self, namespace: Object | None) -> list[Object]:
        quotas = self.client.list(CLUSTER_QUOTAS)
        return [each for each in quotas if namespace and cluster_quotas.selects(each, namespace)]

    def _quota_changed(self, old: Object | None, new: Object | None) -> list[str]:
        if old and new and old["spec"] == new["spec"]:
            return self._audit_later([meta.name(new)])
        return [meta.name(new)] if new else []

    def _object_changed(self, resource: str, old: Object | None, new: Object | None) -> list[str]:
        quotas = self._selecting(self.client.find(NAMESPACES, ObjectKey("", meta.namespace(old or new or {}))))
        names = list(map(meta.name, quotas))

        def footprint(obj: Object) -> object:
            scopes = [quota.in_scope({"spec": each["spec"]["quota"]}, resource, obj) for each in quotas]
            return quota.usage(resource, obj, self.clock.now()), scopes

        if not names or old is None:
            return self._audit_later(names)
        if new and footprint(old) == footprint(new):
            # A pod that is stuck in deletion stops counting without any further change.
            return self._audit_later(names if meta.is_deleting(new) else [])
        return names

    def _audit_later(self, names: list[str]) -> list[str]:
        for name in (name for name in names if name not in self._awaiting_audit):
            self._awaiting_audit.add(name)
            self.context.worker.enqueue_at(name, self.clock.now() + AUDIT_SECONDS)
        return []

    async def reconcile(self, key: str) -> Requeue | None:
        self._awaiting_audit.discard(key)
        current = self.client.find(CLUSTER_QUOTAS, ObjectKey("", key))
        if current is None:
            return None
        spec = current["spec"]["quota"]
        consumers = set(map(quota.consumer_of, spec.get("hard", ())))
        resources = [each for each in self.client.served() if each.namespaced and each.name in consumers]
        for resource in (each for each in resources if each.name not in self._watched):
            self._watched.add(resource.name)
            self.context.worker.watch(Watch(resource, functools.partial(self._object_changed, resource.name)))
        selected = [meta.name(each) for each in self.client.list(NAMESPACES) if cluster_quotas.selects(current, each)]
        used = {namespace: self._used(spec, resources, namespace) for namespace in selected}
        total = _sum(used.values())
        status = cluster_quotas.status(_share(spec, total), {name: _share(spec, used[name]) for name in used})
        if status != current["status"]:
            await self.client.update(CLUSTER_QUOTAS, current | {"status": status}, "status")
        return None

    def _used(self, spec: Object, resources: list[Resource], namespace: str) -> ResourceList:
        used: ResourceList = {}
        for resource in resources:
            scoped = (
                o for o in self.client.list(resource, namespace) if quota.in_scope({"spec": spec}, resource.name, o)
            )
            amounts = (quota.usage(resource.name, obj, self.clock.now()) for obj in scoped)
            total = _sum(amounts)
            used |= {name: total.get(name, ZERO) for name in spec["hard"] if quota.consumer_of(name) == resource.name}
        return used


def _sum(amounts: Iterable[ResourceList]) -> ResourceList:
    return functools.reduce(resource_lists.add, amounts, {})


def _share(spec: Object, used: ResourceList) -> Object:
    return {name: value for name, value in (("hard", spec.get("hard")), ("used", resource_lists.write(used))) if value}
