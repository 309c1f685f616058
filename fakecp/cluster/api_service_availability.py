"""The condition Available of an APIService, which kube-apiserver keeps itself."""

import asyncio
from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import ENDPOINT_SLICES, SERVICES
from fakecp.registry.reaching import api_services
from fakecp.registry.reaching.api_services import API_SERVICES, ApiServices
from fakecp.sdk.controller import Context, Controller, Watch, itself
from fakecp.server.reaching import aggregation

SERVICE_NAME = "kubernetes.io/service-name"
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 0.05, 2
"""In real time, since it is a real process that is waited for."""
FAILED = "FailedDiscoveryCheck"

Verdict = tuple[bool, str, str]
"""Whether it is available, the reason and the message."""


class Availability(Controller[ObjectKey]):
    def __init__(self, apis: ApiServices, context: Context) -> None:
        super().__init__(context)
        self._apis = apis
        self._retries: dict[ObjectKey, tuple[asyncio.TimerHandle, float]] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        return [Watch(API_SERVICES, itself), Watch(SERVICES, self._behind), Watch(ENDPOINT_SLICES, self._behind)]

    def start(self) -> None:
        self._apis.destinations.listeners.add(self._check_all)

    def stop(self) -> None:
        self._apis.destinations.listeners.discard(self._check_all)
        for timer, _ in self._retries.values():
            timer.cancel()

    async def reconcile(self, key: ObjectKey) -> None:
        timer, delay = self._retries.pop(key, (None, FIRST_RETRY_SECONDS))
        if timer:
            timer.cancel()
        if (api := self.client.find(API_SERVICES, key)) is None:
            return
        available, reason, message = await self._judge(api)
        if "service" in api["spec"] and self._may_change_unseen(api, reason, delay):
            timer = asyncio.get_running_loop().call_later(delay, self.context.worker.enqueue, key)
            self._retries[key] = timer, min(2 * delay, LAST_RETRY_SECONDS)
        found: conditions.Condition = {
            "type": "Available",
            "status": str(available),
            "reason": reason,
            "message": message,
        }
        stated = conditions.updated(conditions.of(api), found, self.clock.timestamp())
        if stated != conditions.of(api):
            await self.client.update(API_SERVICES, api | {"status": {"conditions": stated}}, "status")

    def _may_change_unseen(self, api: Object, reason: str, delay: float) -> bool:
        if self._apis.address(api):
            return reason == FAILED
        # A program gets its address a moment after its pod has become an endpoint.
        return self._apis.destinations.of_program is not None and delay < LAST_RETRY_SECONDS

    async def _judge(self, api: Object) -> Verdict:
        if "service" not in api["spec"]:
            return True, "Local", "Local APIServices are always available"
        key, port = api_services.service_of(api)
        named = f"service/{key.name} in {quote(key.namespace)}"
        if self._apis.is_skipped(api):
            return True, "Skipped", f"{named} has no process, and fakecp was told to skip it"
        if not self._apis.destinations.named_for(key, port) and (lack := self._lack(key, port, named)):
            return False, *lack
        if self._apis.has_stand_in(api):
            return True, "BuiltIn", f"{named} has no process, and fakecp's own metrics API answers in its place"
        if (address := self._apis.address(api)) is None:
            return False, FAILED, api_services.advice(api)
        problem = await aggregation.check(self._apis, api, address)
        return (False, FAILED, problem) if problem else (True, "Passed", "all checks passed")

    def _lack(self, key: ObjectKey, port: int, named: str) -> tuple[str, str] | None:
        if (service := self.client.find(SERVICES, key)) is None:
            return "ServiceNotFound", f"{named} is not present"
        if service["spec"]["type"] != "ClusterIP":
            return None
        name = next((each.get("name", "") for each in service["spec"].get("ports", ()) if each["port"] == port), None)
        if name is None:
            return "ServicePortError", f"{named} is not listening on port {port}"
        slices = [each for each in self.client.list(ENDPOINT_SLICES, key.namespace) if _service_key(each) == key]
        if not slices:
            return "EndpointsNotFound", f"cannot find endpointslices for {named}"
        for each in slices:
            is_ready = any(meta.dig(one, "conditions", "ready") is not False for one in each.get("endpoints") or ())
            if is_ready and any(one.get("name") == name and "port" in one for one in each.get("ports") or ()):
                return None
        return "MissingEndpoints", f"endpointslices for {named} have no addresses with port name {quote(name)}"

    def _behind(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        changed = {_service_key(each) for each in (old, new) if each}
        return [meta.key(api) for api in self._apis.remote.values() if api_services.service_of(api)[0] in changed]

    def _check_all(self) -> None:
        for api in self._apis.remote.values():
            self.context.worker.enqueue(meta.key(api))


def _service_key(obj: Object) -> ObjectKey:
    """Of a Service or an EndpointSlice."""
    is_slice = obj["kind"] == ENDPOINT_SLICES.kind
    return ObjectKey(meta.namespace(obj), meta.labels(obj).get(SERVICE_NAME, "")) if is_slice else meta.key(obj)
