from collections.abc import Iterator

from fakecp.admission.openshift import networks
from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import ENDPOINT_SLICES, ENDPOINTS, NETWORK_CONFIGS
from fakecp.api.users import Access
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin

LINK_LOCAL = networks.parse(["169.254.0.0/16"])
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
        if self.context.authorizer.allows(access) or not (own := self._cluster_networks()):
            return
        for restricted in (own, LINK_LOCAL):
            for address in _addresses(new):
                if networks.contain(restricted, address):
                    raise request.forbidden(f"endpoint address {address} is not allowed")
        for port in (port for holder in (new, *new.get("subsets", ())) for port in holder.get("ports") or ()):
            if port.get("protocol", "TCP") == "TCP" and port.get("port") in MACHINE_CONFIG_PORTS:
                raise request.forbidden(f"endpoint port TCP:{port['port']} is not allowed")

    def _cluster_networks(self) -> list[networks.Network]:
        spec = meta.dig(self.context.client.find(NETWORK_CONFIGS, SINGLETON), "spec") or {}
        of_pods = [entry.get("cidr", "") for entry in spec.get("clusterNetwork", ())]
        return networks.parse([*of_pods, *spec.get("serviceNetwork", ())])


def _addresses(endpoints: Object) -> Iterator[str]:
    for subset in endpoints.get("subsets", ()):
        yield from (address["ip"] for state in ("addresses", "notReadyAddresses") for address in subset.get(state, ()))
    for endpoint in endpoints.get("endpoints") or ():
        yield from endpoint["addresses"] or ()
