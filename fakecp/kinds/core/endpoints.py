from collections.abc import Iterable, Iterator
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks
from fakecp.kinds.strategy import Strategy, age


def _addresses(path: str, subset: Object) -> Iterator[tuple[str, Object]]:
    yield from checks.each(path, subset, "addresses")
    yield from checks.each(path, subset, "notReadyAddresses")


def _validate_subsets(endpoints: Object) -> Errors:
    for path, subset in checks.each("", endpoints, "subsets"):
        if "addresses" not in subset and "notReadyAddresses" not in subset:
            yield field.required(path, "must specify `addresses` or `notReadyAddresses`")
        for at, address in _addresses(path, subset):
            yield from addresses.ip(f"{at}.ip", address["ip"])
            yield from checks.syntax(at, address, "hostname", names.dns_label)
            yield from checks.syntax(at, address, "nodeName", names.dns_subdomain)
            yield from addresses.endpoint_ip(f"{at}.ip", address["ip"])
        for at, port in checks.each(path, subset, "ports"):
            if len(subset["ports"]) > 1:
                yield from checks.present(at, port, "name")
            yield from checks.syntax(at, port, "name", names.dns_label)
            yield from checks.port(f"{at}.port", port["port"])
            yield from checks.one_of(at, port, "protocol", checks.PROTOCOLS)
            yield from checks.syntax(at, port, "appProtocol", names.qualified_name)


def _targets(subset: Object) -> list[str]:
    hosts = [address["ip"] for address in subset.get("addresses", ())]
    if "ports" not in subset:
        return hosts
    return [f"{f'[{host}]' if ':' in host else host}:{port['port']}" for port in subset["ports"] for host in hosts]


class EndpointsStrategy(Strategy):
    create_on_update = True
    deprecation = "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"

    def default(self, obj: Object) -> None:
        for subset in obj.get("subsets", ()):
            for port in subset.get("ports", ()):
                port.setdefault("protocol", "TCP")

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_subsets(obj)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        if meta.labels(obj).get("endpoints.kubernetes.io/managed-by") != "endpoint-controller":
            for path, subset in checks.each("", obj, "subsets"):
                for at, address in _addresses(path, subset):
                    yield from addresses.ip_warnings(f"{at}.ip", address["ip"])

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        targets = checks.abridged(target for subset in obj.get("subsets", ()) for target in _targets(subset))
        return [meta.name(obj), targets if "subsets" in obj else "<none>", age(obj, now)]


STRATEGY = EndpointsStrategy()
