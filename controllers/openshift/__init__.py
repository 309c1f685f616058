"""The controllers of OpenShift that its admission depends on or that its users wait for."""

from fakecp.api import users
from fakecp.controllers.runtime.controller import Registration

ALLOCATOR_ACCOUNT = ("openshift-infra", "namespace-security-allocation-controller")
ROUTER_ACCOUNT = ("openshift-ingress", "router")

CONTROLLERS = (
    Registration(
        "namespace-security-allocation-controller",
        "openshift.security_allocation:SecurityAllocation",
        users.service_account(*ALLOCATOR_ACCOUNT),
        manager="cluster-policy-controller",
    ),
    Registration(
        "router", "openshift.router:Router", users.service_account(*ROUTER_ACCOUNT), manager="openshift-router"
    ),
)
