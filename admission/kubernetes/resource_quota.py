import asyncio
import contextlib
from collections.abc import Awaitable, Collection, Sequence
from typing import ClassVar

from fakecp.api import meta, users
from fakecp.api.errors import Conflict, NotFound
from fakecp.api.meta import Object
from fakecp.api.resources import RESOURCE_QUOTAS, Resource
from fakecp.domain import pods, quota, resource_lists
from fakecp.domain.resource_lists import ResourceList
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin, PluginContext

MUST_BE_STATED = {prefix + name for name in pods.QOS_RESOURCES for prefix in ("", "requests.", "limits.")}


class ResourceQuota(Plugin):
    """Charge what an object uses to the quotas of its namespace. Only their status counts, which a controller fills."""

    rule = Rule({"*"}, {Operation.CREATE, Operation.UPDATE})
    subjects: ClassVar[tuple[Resource, ...]] = (RESOURCE_QUOTAS,)

    def __init__(self, context: PluginContext) -> None:
        super().__init__(context)
        self._client = context.client.acting_as(users.API_SERVER, "kube-apiserver")
        self._charging = asyncio.Lock()

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        if request.namespace and _is_charged(request) and self.quotas(request.namespace):
            return self._charge(request)
        return None

    def quotas(self, namespace: str) -> Sequence[Object]:
        return self._client.list(RESOURCE_QUOTAS, namespace)

    async def save(self, charged: Object, namespace: str) -> None:
        await self._client.update(RESOURCE_QUOTAS, charged, "status")

    async def _charge(self, request: AdmissionRequest) -> None:
        async with self._charging:
            done: set[str] = set()
            while True:
                quotas = self.quotas(request.namespace)
                charged = self._charged(request, [each for each in quotas if meta.name(each) not in done])
                with contextlib.suppress(Conflict, NotFound):
                    for each in () if request.dry_run else charged:
                        await self.save(each, request.namespace)
                        done.add(meta.name(each))
                    return

    def _charged(self, request: AdmissionRequest, quotas: list[Object]) -> list[Object]:
        """Those of the quotas that the request adds to, as they would be afterwards."""
        resource, now = request.resource.name, self.context.clock.now()
        matching = [each for each in quotas if _applies(request, each)]
        usage = quota.usage(resource, request.object, now) if matching else {}
        charged = []
        for each in matching:
            was_counted = request.old and quota.in_scope(each, resource, request.old)
            before = quota.usage(resource, request.old, now) if was_counted else {}
            if added := _growth(before, usage, each["status"]["hard"]):
                used = resource_lists.read(each["status"]["used"])
                total = resource_lists.add({name: used[name] for name in added}, added)
                if request.subresource != "status":
                    _refuse_excess(request, each, added, total)
                status = each["status"] | {"used": each["status"]["used"] | resource_lists.write(total)}
                charged.append(each | {"status": status})
        return charged


def _is_charged(request: AdmissionRequest) -> bool:
    resource, subresource = request.resource.name, request.subresource
    if request.operation is Operation.CREATE:
        return not subresource
    if resource == "pods" and not subresource:
        return ("activeDeadlineSeconds" in request.object["spec"]) != ("activeDeadlineSeconds" in request.old["spec"])
    return (resource, subresource) in (
        ("pods", "resize"),
        ("services", ""),
        ("persistentvolumeclaims", ""),
        ("persistentvolumeclaims", "status"),
    )


def _applies(request: AdmissionRequest, candidate: Object) -> bool:
    """Raises if the quota applies but cannot be judged."""
    resource, status, name = request.resource.name, candidate["status"], meta.name(candidate)
    limited = sorted(each for each in status.get("hard", ()) if quota.consumer_of(each) == resource)
    if not limited or not quota.in_scope(candidate, resource, request.object):
        return False
    if resource == "pods" and (unstated := _unstated(request.object, limited)):
        raise request.forbidden(f"failed quota: {name}: must specify {'; '.join(unstated)}")
    if set(limited) - status.get("used", {}).keys():
        raise request.forbidden(f"status unknown for quota: {name}, resources: {','.join(limited)}")
    return True


def _unstated(pod: Object, limited: list[str]) -> list[str]:
    if resource_lists.declared(pod["spec"], "requests") or resource_lists.declared(pod["spec"], "limits"):
        return []
    stated = {
        container["name"]: quota.compute_usage(
            resource_lists.declared(container, "requests"), resource_lists.declared(container, "limits")
        )
        for _, container in pods.containers(pod)
    }
    lacking = {name: [each for each in sorted(stated) if name not in stated[each]] for name in limited}
    return [f"{name} for: {','.join(found)}" for name, found in lacking.items() if found and name in MUST_BE_STATED]


def _growth(before: ResourceList, after: ResourceList, limited: Collection[str]) -> ResourceList:
    change = resource_lists.add(after, {name: old._replace(nanos=-old.nanos) for name, old in before.items()})
    return {name: amount for name, amount in change.items() if amount.nanos > 0 and name in limited}


def _refuse_excess(request: AdmissionRequest, exceeded: Object, added: ResourceList, total: ResourceList) -> None:
    status = exceeded["status"]
    hard = resource_lists.read(status["hard"])
    if names := sorted(name for name, amount in total.items() if amount.nanos > hard[name].nanos):
        sides = {"requested": resource_lists.write(added), "used": status["used"], "limited": status["hard"]}
        shown = (f"{title}: " + ",".join(f"{name}={side[name]}" for name in names) for title, side in sides.items())
        raise request.forbidden(f"exceeded quota: {meta.name(exceeded)}, {', '.join(shown)}")
