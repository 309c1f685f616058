from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks
from fakecp.kinds.pod_spec import disabled
from fakecp.kinds.strategy import Strategy, age

MAX_ENDPOINTS, MAX_ADDRESSES, MAX_PORTS, MAX_HINTS = 1000, 100, 20000, 8
_CONTROLLERS = ("endpointslice-controller.k8s.io", "endpointslicemirroring-controller.k8s.io")


def _validate_address(path: str, text: str, address_type: str) -> Errors:
    if address_type in ("IPv4", "IPv6"):
        if malformed := list((addresses.ip if address_type == "IPv4" else addresses.strict_ip)(path, text)):
            yield from malformed
            return
        if addresses.family(text) != address_type:
            yield field.invalid(path.rpartition("[")[0], text, f"must be an {address_type} address")
        yield from addresses.endpoint_ip(path, text)
    elif address_type == "FQDN":
        yield from checks.domain_name(path, text)


def _validate_endpoint(path: str, endpoint: Object, address_type: str) -> Errors:
    count = len(endpoint["addresses"] or ())
    if not count:
        yield field.required(f"{path}.addresses", "must contain at least 1 address")
    elif count > MAX_ADDRESSES:
        yield field.too_many(f"{path}.addresses", count, MAX_ADDRESSES)
    for at, text in checks.each(path, endpoint, "addresses"):
        yield from _validate_address(at, text, address_type)
    yield from checks.syntax(path, endpoint, "nodeName", names.dns_subdomain)
    yield from checks.syntax(path, endpoint, "hostname", names.dns_label)
    hints = endpoint.get("hints", {})
    for name, rule in (("forZones", names.label_value), ("forNodes", names.dns_subdomain)):
        if len(hints.get(name, ())) > MAX_HINTS:
            yield field.too_many(f"{path}.hints.{name}", len(hints[name]), MAX_HINTS)
            return
        seen: set[str] = set()
        for at, hint in checks.each(f"{path}.hints", hints, name):
            yield from checks.repeated(f"{at}.name", hint["name"], seen)
            yield from checks.syntax(at, hint, "name", rule)


def _validate_ports(obj: Object) -> Errors:
    if len(obj["ports"] or ()) > MAX_PORTS:
        yield field.too_many("ports", len(obj["ports"]), MAX_PORTS)
        return
    seen: set[str] = set()
    for at, port in checks.each("", obj, "ports"):
        if port["name"]:
            yield from checks.syntax(at, port, "name", names.dns_label)
        yield from checks.repeated(f"{at}.name", port["name"], seen)
        yield from checks.one_of(at, port, "protocol", checks.PROTOCOLS)
        yield from checks.syntax(at, port, "appProtocol", names.qualified_name)


class EndpointSliceStrategy(Strategy):
    generation_follows = ("addressType", "endpoints", "ports")

    def default(self, obj: Object) -> None:
        for port in obj["ports"] or ():
            port.setdefault("name", "")
            port.setdefault("protocol", "TCP")

    def prepare_create(self, obj: Object) -> None:
        for endpoint in obj["endpoints"] or ():
            endpoint.pop("deprecatedTopology", None)
            disabled.drop(endpoint.get("hints", {}), "forNodes", "PreferSameTrafficDistribution")

    def prepare_update(self, new: Object, old: Object) -> None:
        if meta.labels(new) != meta.labels(old) or new["endpoints"] != old["endpoints"]:
            new["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        return self._validate(obj, None)

    def _validate(self, obj: Object, accepted_endpoints: list[Object] | None) -> Errors:
        yield from super().validate(obj)
        yield from checks.required_one_of("", obj, "addressType", ("FQDN", "IPv4", "IPv6"))
        yield from _validate_ports(obj)
        if len(obj["endpoints"] or ()) > MAX_ENDPOINTS:
            yield field.too_many("endpoints", len(obj["endpoints"]), MAX_ENDPOINTS)
        elif obj["endpoints"] != accepted_endpoints:
            for at, endpoint in checks.each("", obj, "endpoints"):
                yield from _validate_endpoint(at, endpoint, obj["addressType"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self._validate(new, old["endpoints"])
        yield from field.immutable("addressType", new["addressType"], old["addressType"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if obj["addressType"] == "FQDN":
            yield "spec.addressType: FQDN endpoints are deprecated"
        yield from self.update_warnings(obj, obj)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        if meta.labels(new).get("endpointslice.kubernetes.io/managed-by") not in _CONTROLLERS:
            for path, endpoint in checks.each("", new, "endpoints"):
                for at, text in checks.each(path, endpoint, "addresses"):
                    yield from addresses.ip_warnings(at, text)

    def cells(self, obj: Object, now: float) -> list[Any]:
        ports = (str(port.get("port", port["name"])) for port in obj["ports"] or ())
        targets = (text for endpoint in obj["endpoints"] or () for text in endpoint["addresses"])
        listed = [checks.abridged(items, empty="<unset>") for items in (ports, targets)]
        return [meta.name(obj), obj["addressType"], *listed, age(obj, now)]


STRATEGY = EndpointSliceStrategy()
