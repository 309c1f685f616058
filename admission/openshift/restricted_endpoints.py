import contextlib
import ipaddress
from collections.abc import Iterator

from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import ENDPOINT_SLICES, ENDPOINTS, NETWORK_CONFIGS
from fakecp.api.users import Access
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin

Network = ipaddress.IPv4Network | ipaddress.IPv6Network

LINK_LOCAL = ipaddress.ip_network("169.254.0.0/16")
MACHINE_CONFIG_PORTS = (22623, 22624)


class RestrictedEndpointsAdmission(Plugin):
    """Stop a Service from being pointed into the cluster's own networks, around their network policies."""

    rule = on_writes(ENDPOINTS.name, ENDPOINT_SLICES.name)

    def validate(self, request: AdmissionRequest) -> None:
        new, resource = request.object, request.resource
        if request.old and all(new.get(part) == request.old.get(part) for part in ("subsets", "endpoints", "ports")):
            return
        access = Access(
            request.user, "create", resource.group, resource.plural, request.namespace, request.name, "restricted"
        )
        if self.context.authorizer.allows(access) or not (networks := list(self._cluster_networks())):
            return
        for restricted in (networks, [LINK_LOCAL]):
            for address in _addresses(new):
                if _lies_in(address, restricted):
                    raise request.forbidden(f"endpoint address {address} is not allowed")
        for port in (port for holder in (new, *new.get("subsets", ())) for port in holder.get("ports") or ()):
            if port.get("protocol", "TCP") == "TCP" and port.get("port") in MACHINE_CONFIG_PORTS:
                raise request.forbidden(f"endpoint port TCP:{port['port']} is not allowed")

    def _cluster_networks(self) -> Iterator[Network]:
        spec = meta.dig(self.context.client.find(NETWORK_CONFIGS, SINGLETON), "spec") or {}
        for cidr in (
            *(entry.get("cidr", "") for entry in spec.get("clusterNetwork", ())),
            *spec.get("serviceNetwork", ()),
        ):
            with contextlib.suppress(ValueError):
                yield ipaddress.ip_network(cidr, strict=False)


def _addresses(endpoints: Object) -> Iterator[str]:
    for subset in endpoints.get("subsets", ()):
        yield from (address["ip"] for state in ("addresses", "notReadyAddresses") for address in subset.get(state, ()))
    for endpoint in endpoints.get("endpoints") or ():
        yield from endpoint["addresses"] or ()


def _lies_in(address: str, networks: list[Network]) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return any((getattr(parsed, "ipv4_mapped", None) or parsed) in network for network in networks)
