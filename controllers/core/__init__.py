"""The controllers that keep a cluster tidy."""

from fakecp.controllers.runtime.controller import Registration, system_account

CONTROLLERS = (
    Registration(
        "serviceaccount-controller",
        "core.service_accounts:DefaultServiceAccounts",
        system_account("service-account-controller"),
        aliases=("serviceaccount",),
    ),
    Registration(
        "garbage-collector-controller",
        "core.garbage_collector:GarbageCollector",
        system_account("generic-garbage-collector"),
        aliases=("garbagecollector",),
    ),
    Registration(
        "namespace-controller",
        "core.namespaces:NamespaceDeleter",
        system_account("namespace-controller"),
        aliases=("namespace",),
    ),
    Registration(
        "node-lifecycle-controller",
        "core.node_lifecycle:NodeLifecycle",
        system_account("node-controller"),
        component="node-controller",
        aliases=("nodelifecycle",),
    ),
)
