from collections.abc import Iterable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import INGRESS_CONFIGS, ROUTES
from fakecp.sdk.controller import Controller, Watch

CLAIMED = "HostAlreadyClaimed"
NAME = "default"


def by_host(route: Object) -> Iterable[str]:
    return (route["spec"].get("host", ""),)


class Router(Controller[ObjectKey]):
    """Admit Routes as the default router does: the oldest claim on a host holds it for its namespace."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(ROUTES, self._sharing_a_host)

    def _sharing_a_host(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        hosts = {host for route in (old, new) if route for host in by_host(route)}
        return [meta.key(route) for host in sorted(hosts) for route in self.client.indexed(ROUTES, by_host, host)]

    async def reconcile(self, key: ObjectKey) -> None:
        route = self.client.find(ROUTES, key)
        if route is None:
            return
        domain = meta.dig(self.client.find(INGRESS_CONFIGS, ObjectKey("", "cluster")), "spec", "domain") or "local"
        entries = meta.dig(route, "status", "ingress") or []
        ours: Object = next((entry for entry in entries if entry.get("routerName") == NAME), {})
        admitted = self._verdict(route)
        entry = {
            "host": route["spec"].get("host") or f"{route['spec'].get('subdomain', key.name)}.{domain}",
            "routerName": NAME,
            "routerCanonicalHostname": f"router-{NAME}.{domain}",
            "wildcardPolicy": route["spec"].get("wildcardPolicy", "None"),
            "conditions": [conditions.stamped(ours.get("conditions", []), admitted, self.clock.timestamp())],
        }
        if entry != ours:
            others = [other for other in entries if other is not ours]
            await self.client.update(ROUTES, route | {"status": {"ingress": [*others, entry]}}, "status")

    def _verdict(self, route: Object) -> Condition:
        host = route["spec"].get("host")
        if route["spec"].get("wildcardPolicy") == "Subdomain":
            return _refused("RouteNotAdmitted", "wildcard routes are not allowed")
        for other in sorted(self.client.indexed(ROUTES, by_host, host) if host else (), key=_seniority):
            if meta.uid(other) == meta.uid(route):
                break
            if meta.namespace(other) != meta.namespace(route):
                return _refused(
                    CLAIMED, f"a route in another namespace holds {host} and is older than {meta.name(route)}"
                )
            if other["spec"].get("path") == route["spec"].get("path"):
                return _refused(CLAIMED, f"route {meta.name(other)} already exposes {host} and is older")
        return {"type": "Admitted", "status": "True"}


def _seniority(route: Object) -> tuple[str, bool]:
    """Timestamps have whole seconds only; within one, the route that was admitted first keeps its host."""
    entries = meta.dig(route, "status", "ingress") or ()
    admitted = any(c.get("status") == "True" for entry in entries for c in entry.get("conditions", ()))
    return route["metadata"]["creationTimestamp"], not admitted


def _refused(reason: str, message: str) -> Condition:
    return {"type": "Admitted", "status": "False", "reason": reason, "message": message}
