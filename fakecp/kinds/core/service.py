"""Services. Their addresses and node ports are allocated by the handler, before these rules run."""

from collections.abc import Iterable
from typing import Any

from fakecp.api import labels, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.core import service_spec, service_validation
from fakecp.kinds.strategy import StatusRules, Strategy, age, text_at
from fakecp.schema import releases

_DEPENDENT_FIELDS = (
    (service_spec.has_cluster_ip, ("clusterIP", "clusterIPs")),
    (service_spec.has_cluster_ip, ("ipFamilies",)),
    (service_spec.has_cluster_ip, ("ipFamilyPolicy",)),
    (service_spec.needs_health_check, ("healthCheckNodePort",)),
    (service_spec.is_balanced, ("allocateLoadBalancerNodePorts",)),
    (service_spec.is_balanced, ("loadBalancerClass",)),
    (service_spec.is_external, ("externalTrafficPolicy",)),
)


def balancer_addresses(obj: Object) -> list[str]:
    points = obj["status"]["loadBalancer"].get("ingress", ())
    return sorted({point.get("ip") or point.get("hostname", "") for point in points} - {""})


class BalancerStatusRules(StatusRules):
    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        for at, point in checks.each("status.loadBalancer", new["status"]["loadBalancer"], "ingress"):
            yield from addresses.ip_warnings(at, point.get("ip", ""))


class ServiceStatusRules(BalancerStatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from service_validation.validate_balancer_status(new)


class ServiceStrategy(Strategy):
    name_rule = staticmethod(names.dns_1035_label)
    create_on_update = True
    returns_deleted = True
    subresources = {"status": ServiceStatusRules()}
    selectable_fields = {"spec.clusterIP": text_at("spec", "clusterIP"), "spec.type": text_at("spec", "type")}

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        spec.setdefault("type", "ClusterIP")
        if spec.setdefault("sessionAffinity", "None") == "None":
            spec.pop("sessionAffinityConfig", None)
        elif spec["sessionAffinity"] == "ClientIP":
            spec.setdefault("sessionAffinityConfig", {}).setdefault("clientIP", {}).setdefault("timeoutSeconds", 10800)
        for port in spec.get("ports", ()):
            port["targetPort"] = port["targetPort"] or port["port"]
        if service_spec.is_external(spec):
            spec.setdefault("externalTrafficPolicy", "Cluster")
        if spec["type"] in ("ClusterIP", "NodePort", "LoadBalancer"):
            spec.setdefault("internalTrafficPolicy", "Cluster")
        if service_spec.is_balanced(spec):
            spec.setdefault("allocateLoadBalancerNodePorts", True)
            for point in obj["status"]["loadBalancer"].get("ingress", ()):
                if "ip" in point:
                    point.setdefault("ipMode", "VIP")

    def prepare_update(self, new: Object, old: Object) -> None:
        """A change of type drops the fields that only the old type has, unless the user changed them too."""
        spec, before = new["spec"], old["spec"]
        for applies, fields in _DEPENDENT_FIELDS:
            if applies(before) and not applies(spec) and all(spec.get(name) == before.get(name) for name in fields):
                meta.carry_over({}, spec, *fields)
        lost_ports = service_spec.may_have_node_ports(before) and not service_spec.may_have_node_ports(spec)
        if lost_ports and service_spec.node_ports(spec) <= service_spec.node_ports(before):
            for port in spec.get("ports", ()):
                port.pop("nodePort", None)
        if not service_spec.is_balanced(spec):
            new["status"] = new["status"] | {"loadBalancer": {}}

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from service_validation.validate(obj)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from service_validation.validate_change(new["spec"], old["spec"])
        yield from service_validation.validate(new)

    def create_warnings(self, obj: Object) -> Iterable[str]:
        spec, hints = obj["spec"], service_validation.TOPOLOGY_HINTS
        if hints in meta.annotations(obj):
            yield f"annotation {hints} is deprecated, please use {service_validation.TOPOLOGY_MODE} instead"
        for at, ip in checks.each("spec", spec, "clusterIPs"):
            yield from addresses.ip_warnings(at, ip)
        if (
            spec["type"] == "ClusterIP"
            and service_spec.is_headless(spec)
            and not releases.has("no warning of what a headless Service ignores")
        ):
            ignored = [name for name in ("loadBalancerIP", "externalIPs") if name in spec]
            for name in ignored + ["SessionAffinity"] * (spec["sessionAffinity"] != "None"):
                yield f"spec.{name} is ignored for headless services"
        for at, ip in checks.each("spec", spec, "externalIPs"):
            yield from addresses.ip_warnings(at, ip)
        yield from addresses.ip_warnings("spec.loadBalancerIP", spec.get("loadBalancerIP", ""))
        for at, cidr in checks.each("spec", spec, "loadBalancerSourceRanges"):
            yield from addresses.cidr_warnings(at, cidr)
        if spec["type"] == "ExternalName" and "externalIPs" in spec:
            yield 'spec.externalIPs is ignored when spec.type is "ExternalName"'
        if spec["type"] != "ExternalName" and "externalName" in spec:
            yield 'spec.externalName is ignored when spec.type is not "ExternalName"'

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        external = spec.get("externalIPs", [])
        if spec["type"] == "ExternalName":
            external = [spec["externalName"]]
        elif service_spec.is_balanced(spec):
            external = balancer_addresses(obj) + external or ["<pending>"]
        ports = [
            f"{port['port']}{':' + str(port['nodePort']) if 'nodePort' in port else ''}/{port['protocol']}"
            for port in spec.get("ports", ())
        ]
        return [
            meta.name(obj),
            spec["type"],
            spec.get("clusterIP", "<none>"),
            ",".join(external) or "<none>",
            ",".join(ports) or "<none>",
            age(obj, now),
            labels.to_text({"matchLabels": spec.get("selector")}) or "<none>",
        ]


STRATEGY = ServiceStrategy()
