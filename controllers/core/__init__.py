"""The controllers that keep a cluster tidy."""

from fakecp.sdk.controller import ControllerEntry, system_account


def upstream(name: str, location: str, *, account: str = "", alias: str = "", component: str = "") -> ControllerEntry:
    """One of kube-controller-manager's. `alias` is its old name; account and event source default to its name."""
    aliases = (alias,) if alias else ()
    factory = f"fakecp.controllers.{location}"
    return ControllerEntry(name, factory, system_account(account or name), component=component, aliases=aliases)


CONTROLLERS = (
    upstream(
        "serviceaccount-controller",
        "core.namespace_defaults:DefaultServiceAccounts",
        account="service-account-controller",
        alias="serviceaccount",
    ),
    upstream(
        "root-ca-certificate-publisher-controller",
        "core.namespace_defaults:RootCAPublisher",
        account="root-ca-cert-publisher",
        alias="root-ca-cert-publisher",
    ),
    upstream(
        "clusterrole-aggregation-controller", "core.role_aggregation:RoleAggregator", alias="clusterrole-aggregation"
    ),
    upstream(
        "garbage-collector-controller",
        "core.garbage_collector:GarbageCollector",
        account="generic-garbage-collector",
        alias="garbagecollector",
    ),
    upstream("namespace-controller", "core.namespaces:NamespaceDeleter", alias="namespace"),
    upstream(
        "pod-garbage-collector-controller",
        "core.pod_collector:PodCollector",
        account="pod-garbage-collector",
        alias="podgc",
    ),
    upstream(
        "node-lifecycle-controller",
        "core.node_lifecycle:NodeLifecycle",
        account="node-controller",
        alias="nodelifecycle",
        component="node-controller",
    ),
    upstream("taint-eviction-controller", "core.taint_eviction:TaintEviction", account="node-controller"),
)
