"""What a Service's type and policies imply."""

from fakecp.api.meta import Object


def has_cluster_ip(spec: Object) -> bool:
    return bool(spec["type"] != "ExternalName")


def is_headless(spec: Object) -> bool:
    return spec.get("clusterIPs") == ["None"]


def is_balanced(spec: Object) -> bool:
    return bool(spec["type"] == "LoadBalancer")


def may_have_node_ports(spec: Object) -> bool:
    return spec["type"] in ("NodePort", "LoadBalancer")


def gets_node_ports(spec: Object) -> bool:
    return spec["type"] == "NodePort" or (is_balanced(spec) and spec["allocateLoadBalancerNodePorts"])


def is_external(spec: Object) -> bool:
    return may_have_node_ports(spec) or (spec["type"] == "ClusterIP" and "externalIPs" in spec)


def needs_health_check(spec: Object) -> bool:
    return is_balanced(spec) and spec.get("externalTrafficPolicy") == "Local"


def node_ports(spec: Object) -> set[int]:
    return {port["nodePort"] for port in spec.get("ports", ()) if "nodePort" in port}
