"""OpenShift as an extension."""

import dataclasses
import functools

from fakecp.api import users
from fakecp.openshift import ALLOCATOR_ACCOUNT, ROUTER_ACCOUNT, plugins, resources
from fakecp.openshift.seeds import installation
from fakecp.sdk.controller import ControllerEntry
from fakecp.sdk.extension import BuiltInKinds, Extension

CONTROLLERS = (
    ControllerEntry(
        "namespace-security-allocation-controller",
        "fakecp.controllers.openshift.security_allocation:SecurityAllocation",
        users.service_account(*ALLOCATOR_ACCOUNT),
        manager="cluster-policy-controller",
    ),
    ControllerEntry(
        "router",
        "fakecp.controllers.openshift.router:Router",
        users.service_account(*ROUTER_ACCOUNT),
        manager="openshift-router",
    ),
)


def openshift(*, enforcing: bool, single_node: bool = False) -> Extension:
    """`enforcing` adds the plugins that would refuse what is fine on plain Kubernetes."""
    return Extension(
        "openshift",
        plugins=[
            dataclasses.replace(each, on_by_default=True) if enforcing and each.name in plugins.ENFORCING else each
            for each in plugins.PLUGINS
        ],
        controllers=CONTROLLERS,
        seed=functools.partial(installation.seed, single_node=single_node),
        kinds=[BuiltInKinds(resources.BY_GROUP_VERSION, f"{__package__}.kinds", f"{__package__}.handlers")],
        token_sources=[f"{__package__}.oauth_tokens:OAuthTokens"],
    )
