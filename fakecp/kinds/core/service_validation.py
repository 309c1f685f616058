from collections.abc import Sequence

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.core import service_spec
from fakecp.schema import releases

TOPOLOGY_HINTS = "service.kubernetes.io/topology-aware-hints"
TOPOLOGY_MODE = "service.kubernetes.io/topology-mode"
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_ONLY_BALANCED = "may only be used when `type` is 'LoadBalancer'"
_FIXED = "may not change once set"


def validate(service: Object) -> Errors:
    spec, annotations = service["spec"], meta.annotations(service)
    mode = annotations.get(TOPOLOGY_MODE)
    if mode is not None and annotations.get(TOPOLOGY_HINTS, mode) != mode:
        detail = f"must match annotations[{TOPOLOGY_HINTS}] when both are specified"
        yield field.invalid(f"metadata.annotations[{TOPOLOGY_MODE}]", mode, detail)
    yield from _type_demands(spec)
    yield from _ports(spec)
    yield from metadata.validate_labels("spec.selector", spec.get("selector"))
    yield from checks.one_of("spec", spec, "sessionAffinity", ("ClientIP", "None"))
    if spec["sessionAffinity"] == "ClientIP":
        timeout = spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"]
        if not 0 < timeout <= 86400:
            path = "spec.sessionAffinityConfig.clientIP.timeoutSeconds"
            yield field.invalid(path, timeout, "must be greater than 0 and less than 86400")
    yield from cluster_ips(spec)
    for at, ip in checks.each("spec", spec, "externalIPs"):
        yield from list(addresses.ip(at, ip)) or addresses.endpoint_ip(at, ip)
    yield from checks.one_of("spec", spec, "type", ("ClusterIP", "ExternalName", "LoadBalancer", "NodePort"))
    yield from _port_clashes(spec)
    yield from _load_balancer(spec, annotations)
    yield from _traffic(spec)


def _type_demands(spec: Object) -> Errors:
    headless = service_spec.is_headless(spec)
    if "ports" not in spec and not headless and service_spec.has_cluster_ip(spec):
        yield field.required("spec.ports")
    if headless and service_spec.may_have_node_ports(spec):
        yield field.invalid("spec.clusterIPs[0]", "None", f"may not be set to 'None' for {spec['type']} services")
    if spec["type"] == "ExternalName":
        for name in ("clusterIPs", "ipFamilies", "ipFamilyPolicy"):
            if name in spec:
                yield field.forbidden(f"spec.{name}", "may not be set for ExternalName services")
        target = {"externalName": spec.get("externalName", "").removesuffix(".")}
        yield from checks.required_syntax("spec", target, "externalName", names.dns_subdomain)


def _ports(spec: Object) -> Errors:
    seen: set[str] = set()
    for at, port in checks.each("spec", spec, "ports"):
        if "name" in port:
            yield from checks.syntax(at, port, "name", names.dns_label)
            yield from checks.repeated(f"{at}.name", port["name"], seen)
        elif len(spec["ports"]) > 1:
            yield field.required(f"{at}.name")
        yield from checks.port(f"{at}.port", port["port"])
        yield from checks.one_of(at, port, "protocol", checks.PROTOCOLS)
        yield from checks.port(f"{at}.targetPort", port["targetPort"])
        yield from checks.syntax(at, port, "appProtocol", names.qualified_name)


def _port_clashes(spec: Object) -> Errors:
    ports = list(checks.each("spec", spec, "ports"))
    for at, port in ports:
        if spec["type"] == "ClusterIP" and "nodePort" in port:
            yield field.forbidden(f"{at}.nodePort", "may not be used when `type` is 'ClusterIP'")
    seen = set()
    for at, port in ports:
        if "nodePort" in port and (port["protocol"], port["nodePort"]) in seen:
            yield field.duplicate(f"{at}.nodePort", port["nodePort"])
        seen.add((port["protocol"], port.get("nodePort")))
    seen = set()
    for at, port in ports:
        if (port["protocol"], port["port"]) in seen:
            shown = {"Name": "", "Protocol": port["protocol"], "AppProtocol": None, "Port": port["port"]}
            yield field.duplicate(at, shown | {"TargetPort": 0, "NodePort": 0})
        seen.add((port["protocol"], port["port"]))


def _load_balancer(spec: Object, annotations: dict[str, str]) -> Errors:
    balanced = service_spec.is_balanced(spec)
    path, ranges = "", []
    if "loadBalancerSourceRanges" in spec:
        path = "spec.LoadBalancerSourceRanges"
        ranges = [(f"{path}[{index}]", text) for index, text in enumerate(spec["loadBalancerSourceRanges"])]
    elif (listed := annotations.get(_SOURCE_RANGES)) is not None:
        path = f"metadata.annotations[{_SOURCE_RANGES}]"
        ranges = [(path, text) for text in listed.split(",") if listed.strip()]
    if path and not balanced:
        yield field.forbidden(path, _ONLY_BALANCED)
    for at, text in ranges:
        yield from addresses.cidr(at, text.strip())
    if "allocateLoadBalancerNodePorts" in spec and not balanced:
        yield field.forbidden("spec.allocateLoadBalancerNodePorts", _ONLY_BALANCED)
    yield from _balancer_class(spec)


def _balancer_class(spec: Object) -> Errors:
    if service_spec.is_balanced(spec):
        yield from checks.syntax("spec", spec, "loadBalancerClass", names.qualified_name)
    elif "loadBalancerClass" in spec:
        yield field.forbidden("spec.loadBalancerClass", _ONLY_BALANCED)


def _traffic(spec: Object) -> Errors:
    if service_spec.is_external(spec):
        yield from checks.required_one_of("spec", spec, "externalTrafficPolicy", ("Cluster", "Local"))
    elif policy := spec.get("externalTrafficPolicy"):
        yield field.invalid("spec.externalTrafficPolicy", policy, "may only be set for externally-accessible services")
    if service_spec.needs_health_check(spec):
        yield from checks.port("spec.healthCheckNodePort", spec["healthCheckNodePort"])
    elif port := spec.get("healthCheckNodePort"):
        detail = "may only be set when `type` is 'LoadBalancer' and `externalTrafficPolicy` is 'Local'"
        yield field.invalid("spec.healthCheckNodePort", port, detail)
    yield from checks.one_of("spec", spec, "internalTrafficPolicy", ("Cluster", "Local"))
    closer = ("PreferSameZone", "PreferSameNode") if releases.enabled("PreferSameTrafficDistribution") else ()
    yield from checks.one_of("spec", spec, "trafficDistribution", ("PreferClose", *closer))


def cluster_ips(spec: Object, accepted: Sequence[str] = ()) -> Errors:
    """The addresses, their families and the policy must agree. Allocation checks this before it starts."""
    if not service_spec.has_cluster_ip(spec):
        return
    first, ips, families = spec.get("clusterIP"), spec.get("clusterIPs", []), spec.get("ipFamilies", [])
    if first and ips[:1] != [first]:
        yield field.invalid("spec.clusterIPs", ips or None, "first value must match `clusterIP`")
    elif ips and not first:
        yield field.invalid("spec.clusterIPs", ips, "must be empty when `clusterIP` is not specified")
    seen: set[str] = set()
    for at, family in checks.each("spec", spec, "ipFamilies"):
        if family not in ("IPv4", "IPv6"):
            yield field.not_supported(at, family, ("IPv4", "IPv6"))
        yield from checks.repeated(at, family, seen)
    yield from checks.one_of("spec", spec, "ipFamilyPolicy", ("PreferDualStack", "RequireDualStack", "SingleStack"))
    malformed = list(_malformed_ips(ips, accepted))
    yield from malformed
    if len(ips) > 2:
        yield field.invalid("spec.clusterIPs", ips, "may only hold up to 2 values")
    if not malformed:
        yield from _mismatched_families(ips, families)


def _malformed_ips(ips: list[str], accepted: Sequence[str]) -> Errors:
    for index, ip in enumerate(ips):
        if (index, ip) == (0, "None") and len(ips) > 1:
            yield field.invalid("spec.clusterIPs", ips, "'None' must be the first and only value")
        elif (index, ip) != (0, "None") and ip not in accepted:
            yield from addresses.ip(f"spec.clusterIPs[{index}]", ip)


def _mismatched_families(ips: list[str], families: list[str]) -> Errors:
    if len(ips) > 1 and len({addresses.family(ip) for ip in ips}) == 1:
        yield field.invalid("spec.clusterIPs", ips, "may specify no more than one IP for each IP family")
    for index, (ip, family) in enumerate(zip(ips, families, strict=False)):
        if family in ("IPv4", "IPv6") and addresses.family(ip) not in ("", family):
            detail = f"expected an {family} value as indicated by `ipFamilies[{index}]`"
            yield field.invalid(f"spec.clusterIPs[{index}]", ip, detail)


def validate_change(new: Object, old: Object) -> Errors:
    """Takes the specs."""
    if service_spec.has_cluster_ip(new) and service_spec.has_cluster_ip(old):
        both_headless = service_spec.is_headless(new) and service_spec.is_headless(old)
        if not both_headless:
            yield from _fixed_list("clusterIPs", new, old)
        if service_spec.is_headless(new) == service_spec.is_headless(old) and not both_headless:
            yield from _fixed_list("ipFamilies", new, old)
    balancer_class = new.get("loadBalancerClass")
    if (
        service_spec.is_balanced(new)
        and service_spec.is_balanced(old)
        and balancer_class != old.get("loadBalancerClass")
    ):
        yield field.invalid("spec.loadBalancerClass", balancer_class, _FIXED)
    yield from _balancer_class(new)
    checked = service_spec.needs_health_check(new) and service_spec.needs_health_check(old)
    if checked and new.get("healthCheckNodePort") != old.get("healthCheckNodePort"):
        yield field.forbidden("spec.healthCheckNodePort", field.IMMUTABLE)


def _fixed_list(name: str, new: Object, old: Object) -> Errors:
    for index, (after, before) in enumerate(zip(new.get(name, ()), old.get(name, ()), strict=False)):
        if after != before:
            yield field.invalid(f"spec.{name}[{index}]", new[name], _FIXED)


def validate_balancer_status(service: Object) -> Errors:
    balancer = service["status"]["loadBalancer"]
    if "ingress" in balancer and not service_spec.is_balanced(service["spec"]):
        yield field.forbidden("status.loadBalancer.ingress", "may only be used when `spec.type` is 'LoadBalancer'")
        return
    for at, point in checks.each("status.loadBalancer", balancer, "ingress"):
        if "ip" in point:
            yield from addresses.ip(f"{at}.ip", point["ip"])
            yield from checks.one_of(at, point, "ipMode", ("Proxy", "VIP"))
        elif "ipMode" in point:
            yield field.forbidden(f"{at}.ipMode", "may not be specified when `ip` is not set")
        yield from balancer_hostname(at, point)


def balancer_hostname(path: str, point: Object) -> Errors:
    yield from checks.syntax(path, point, "hostname", names.dns_subdomain)
    if addresses.parse(point.get("hostname", "")):
        yield field.invalid(f"{path}.hostname", point["hostname"], "must be a DNS name, not an IP address")
