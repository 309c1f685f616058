from fakecp.admission.openshift import networks
from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.resources import NETWORK_CONFIGS
from fakecp.api.users import Access
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin


class ExternalIPRanger(Plugin):
    """An external IP draws any address's traffic to a Service, so only those that the Network `cluster` allows."""

    rule = on_writes("services", "services/status")

    def validate(self, request: AdmissionRequest) -> None:
        if "externalIPs" not in request.object["spec"]:
            return
        override = Access(request.user, "create", "network.openshift.io", "service", subresource="externalips")
        if (problems := list(self._problems(request))) and not self.context.authorizer.allows(override):
            raise request.forbidden(field.aggregate(problems))

    def _problems(self, request: AdmissionRequest) -> Errors:
        spec = request.object["spec"]
        settings = meta.dig(self.context.client.find(NETWORK_CONFIGS, SINGLETON), "spec", "externalIP")
        allowed, rejected = (networks.parse(meta.dig(settings, "policy", f"{k}CIDRs")) for k in ("allowed", "rejected"))
        ingress = meta.dig(request.old, "status", "loadBalancer", "ingress") or [{}]
        is_assigning = spec.get("type") == "LoadBalancer" and meta.dig(settings, "autoAssignCIDRs")
        assigned = ingress[0].get("ip") if is_assigning else None
        if not allowed and spec["externalIPs"] != [assigned]:
            yield field.forbidden("spec.externalIPs", "externalIPs have been disabled")
        for index, address in enumerate(spec["externalIPs"] if allowed else ()):
            if address != assigned and (networks.contain(rejected, address) or not networks.contain(allowed, address)):
                yield field.forbidden(f"spec.externalIPs[{index}]", "externalIP is not allowed")
