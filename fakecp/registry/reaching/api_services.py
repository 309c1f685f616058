"""The APIServices that hand a group and version to another server."""

import ipaddress
from collections.abc import Callable

from fakecp.api import conditions, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import POD_METRICS, SERVICES, Resource
from fakecp.calls.webhooks import Address
from fakecp.registry.catalog import Catalog
from fakecp.registry.reaching import destinations
from fakecp.registry.reaching.destinations import Destinations
from fakecp.sdk.protocols import Reader

API_SERVICES = Resource("apiregistration.k8s.io", "v1", "apiservices", "APIService", False)


class ApiServices:
    def __init__(self, reader: Reader, catalog: Catalog, leads: Destinations) -> None:
        self.reader, self._catalog, self.destinations = reader, catalog, leads
        self.remote: dict[tuple[str, str], Object] = {}
        """By group and version."""
        self.client_pem: Callable[[], str] = str
        """The key and certificate with which this server calls them."""
        reader.watch(API_SERVICES, self._follow)

    def forwarded(self, group: str, version: str) -> Object | None:
        """The APIService to which requests on that group and version go, if they do not stay here."""
        api = self.remote.get((group, version))
        if api is None or self.is_skipped(api) or (self.has_stand_in(api) and conditions.is_true(api, "Available")):
            return None
        return api

    def address(self, api: Object) -> Address | None:
        key, port = service_of(api)
        if found := self.destinations.of_service(key, port):
            return found
        # Its availability is checked unasked, so no manifest can have another machine dialled.
        name = meta.dig(self.reader.find(SERVICES, key), "spec", "externalName") or ""
        return (name, port) if _is_loopback(name) else None

    def is_skipped(self, api: Object) -> bool:
        return self.destinations.is_skipped(service_of(api)[0]) and not self.address(api)

    def has_stand_in(self, api: Object) -> bool:
        """fakecp's own metrics API answers for a metrics-server without a process."""
        own = POD_METRICS.group, POD_METRICS.version
        return group_version(api) == own and bool(self._catalog.in_version(*own)) and not self.address(api)

    def _follow(self, old: Object | None, new: Object | None) -> None:
        if old:
            self.remote.pop(group_version(old), None)
        if new and "service" in new["spec"]:
            self.remote[group_version(new)] = new


def group_version(api: Object) -> tuple[str, str]:
    return api["spec"].get("group", ""), api["spec"]["version"]


def service_of(api: Object) -> tuple[ObjectKey, int]:
    service = api["spec"]["service"]
    return ObjectKey(service["namespace"], service["name"]), service["port"]


def advice(api: Object) -> str:
    return destinations.advice(service_of(api)[0])


def _is_loopback(name: str) -> bool:
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
