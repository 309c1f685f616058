"""What the operand and the built-in operator may do."""

from collections.abc import Iterator

from fakecp.api import resources
from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES, Resource
from fakecp.controllers.descheduler_operator import ACCOUNT, NAMESPACE

OPERAND = "openshift-descheduler-operand"
SOFT_TAINTER = "openshift-descheduler-softtainter"
MONITORING_VIEW = "cluster-monitoring-view"
READ = "get watch list"
EVERYTHING = f"{READ} create update patch delete"


def rule(group: str, plurals: str, verbs: str, *names: str) -> Object:
    scope = {"resourceNames": list(names)} if names else {}
    return {"apiGroups": [group], "resources": plurals.split(), "verbs": verbs.split()} | scope


OPERAND_RULES = [
    rule("events.k8s.io", "events", EVERYTHING),
    rule("", "pods nodes namespaces persistentvolumeclaims", READ),
    rule("", "pods/eviction", "create"),
    rule("scheduling.k8s.io", "priorityclasses", READ),
    rule("policy", "poddisruptionbudgets", READ),
    rule("kubevirt.io", "virtualmachineinstances", READ),
    rule("kubevirt.io", "virtualmachineinstancemigrations", "get list"),
]
METRICS_RULE = rule("metrics.k8s.io", "nodes pods", "get list")
"""Granted only to a policy that needs it: upstream's operator does not hold it, and so could not pass it on."""


def manifest(resource: Resource, name: str, **content: object) -> Object:
    metadata = {"name": name} | ({"namespace": NAMESPACE} if resource.namespaced else {})
    return {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": metadata} | content


def grant(roles: Resource, role: str, account: str, namespace: str = NAMESPACE) -> Object:
    """The content of a binding."""
    return {
        "roleRef": {"apiGroup": roles.group, "kind": roles.kind, "name": role},
        "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
    }


def installation() -> Iterator[Object]:
    """The rights of the built-in operator. It must hold all that it hands on."""
    everywhere = [
        *OPERAND_RULES,
        METRICS_RULE,
        rule("operator.openshift.io", "kubedeschedulers kubedeschedulers/status", f"{READ} update patch"),
        rule("config.openshift.io", "schedulers apiservers", READ),
        rule("route.openshift.io", "routes", READ),
        rule("apiextensions.k8s.io", "customresourcedefinitions", READ),
        rule("apps", "deployments", READ),
        rule("", "configmaps", READ),
        rule("", "events", "create patch"),
        rule("", "nodes", "patch update"),
        rule("", "namespaces", "patch", NAMESPACE),
        rule(ROLES.group, "clusterroles clusterrolebindings", EVERYTHING),
        rule(
            "admissionregistration.k8s.io", "validatingadmissionpolicies validatingadmissionpolicybindings", EVERYTHING
        ),
    ]
    at_home = [
        rule("", "services configmaps serviceaccounts", EVERYTHING),
        rule("", "endpoints", READ),
        rule("apps", "deployments", EVERYTHING),
        rule("coordination.k8s.io", "leases", EVERYTHING),
        rule(ROLES.group, "roles rolebindings", EVERYTHING),
        rule("monitoring.coreos.com", "servicemonitors prometheusrules", EVERYTHING),
    ]
    yield manifest(resources.SERVICE_ACCOUNTS, ACCOUNT)
    yield manifest(CLUSTER_ROLES, MONITORING_VIEW, rules=[rule("", "namespaces", "get")])
    for roles, bindings, rules in ((CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS, everywhere), (ROLES, ROLE_BINDINGS, at_home)):
        yield manifest(roles, ACCOUNT, rules=rules)
        yield manifest(bindings, ACCOUNT, **grant(roles, ACCOUNT, ACCOUNT))
