"""Fill in a Service's cluster IP fields from each other and from its former state. The cluster is IPv4 only."""

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks
from fakecp.kinds.core import service_spec, service_validation

FAMILY = "IPv4"


def keep_allocated(spec: Object, old: Object) -> None:
    """An update that leaves out what was allocated keeps it."""
    kept = ["clusterIP", "clusterIPs"] if service_spec.has_cluster_ip(spec) else []
    kept += ["healthCheckNodePort"] if service_spec.needs_health_check(spec) else []
    spec.update({name: old[name] for name in kept if name in old and name not in spec})
    if service_spec.gets_node_ports(spec) and service_spec.gets_node_ports(old):
        by_name = {port.get("name"): port.get("nodePort") for port in old.get("ports", ())}
        taken = service_spec.node_ports(spec)
        for port in spec.get("ports", ()):
            if (former := by_name.get(port.get("name"))) and former not in taken:
                port.setdefault("nodePort", former)


def align_cluster_ips(spec: Object, old: Object) -> None:
    """The list follows `clusterIP` for clients that know only that. `old` is empty on creation."""
    ip = spec.get("clusterIP")
    if ip == old.get("clusterIP"):
        meta.put(spec, "clusterIPs", spec.get("clusterIPs") or old.get("clusterIPs"))
    elif spec.get("clusterIPs") == old.get("clusterIPs"):
        meta.put(spec, "clusterIPs", ip and [ip])


def settle_families(spec: Object, old: Object) -> list[field.FieldError]:
    """Default the policy and the families. Returns why the Service cannot have them."""
    same = all(spec.get(name) == old.get(name) for name in ("type", "ipFamilyPolicy", "clusterIPs", "ipFamilies"))
    if not service_spec.has_cluster_ip(spec) or (same and old.get("ipFamilyPolicy") == "PreferDualStack"):
        return []
    manual = spec.get("clusterIP") == "None" and "selector" not in spec
    policy = spec.setdefault(
        "ipFamilyPolicy", old.get("ipFamilyPolicy", "RequireDualStack" if manual else "SingleStack")
    )
    if problems := list(service_validation.cluster_ips(spec, old.get("clusterIPs", ()))) or [
        *_fit_policy(spec, old),
        *_infer_families(spec),
    ]:
        return problems
    families = spec.setdefault("ipFamilies", [FAMILY])
    if manual:
        # Nothing is allocated for it, so it may have a family that the cluster lacks.
        if policy != "SingleStack" and len(families) == 1:
            spec["ipFamilies"] = [*families, "IPv6" if families == ["IPv4"] else "IPv4"]
        return []
    if policy == "RequireDualStack":
        detail = "this cluster is not configured for dual-stack services"
        problems.append(field.invalid("spec.ipFamilyPolicy", policy, detail))
    foreign = [(at, family) for at, family in checks.each("spec", spec, "ipFamilies") if family != FAMILY]
    return problems + [field.invalid(at, family, "not configured on this cluster") for at, family in foreign]


def _fit_policy(spec: Object, old: Object) -> Errors:
    policy = spec["ipFamilyPolicy"]
    for name, one, several in (("clusterIPs", "cluster IP", "cluster IPs"), ("ipFamilies", "IP family", "IP families")):
        values = spec.get(name, [])
        if policy != "SingleStack":
            if 0 < len(values) < len(old.get(name, ())):
                yield field.invalid(
                    "spec.ipFamilyPolicy", policy, f"must be 'SingleStack' to release the secondary {one}"
                )
        elif values == old.get(name):
            spec[name] = values[:1]
        elif len(values) == 2:
            detail = f"must be 'RequireDualStack' or 'PreferDualStack' when multiple {several} are specified"
            yield field.invalid("spec.ipFamilyPolicy", policy, detail)


def _infer_families(spec: Object) -> Errors:
    for index, ip in enumerate(spec.get("clusterIPs", ())):
        if ip != "None" and index >= len(spec.get("ipFamilies", ())):
            if (family := addresses.family(ip)) == FAMILY:
                spec["ipFamilies"] = [*spec.get("ipFamilies", ()), family]
            else:
                detail = f"{family} is not configured on this cluster"
                yield field.invalid(f"spec.clusterIPs[{index}]", spec["clusterIPs"], detail)
