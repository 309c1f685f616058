"""OpenShift as an extension."""

import dataclasses
import functools

from fakecp.openshift import controllers, plugins, resources
from fakecp.openshift.seeds import installation
from fakecp.sdk.extension import BuiltInKinds, Extension


def openshift(*, enforcing: bool, single_node: bool = False) -> Extension:
    """`enforcing` adds what would refuse, change or add to objects that are fine on plain Kubernetes."""
    return Extension(
        "openshift",
        plugins=[
            dataclasses.replace(each, on_by_default=True) if enforcing and each.name in plugins.ENFORCING else each
            for each in plugins.PLUGINS
        ],
        controllers=[
            *controllers.EVERYWHERE,
            *(dataclasses.replace(each, on_by_default=enforcing) for each in controllers.ENFORCING),
        ],
        seed=functools.partial(installation.seed, enforcing=enforcing, single_node=single_node),
        kinds=[BuiltInKinds(resources.BY_GROUP_VERSION, f"{__package__}.kinds", f"{__package__}.handlers")],
        token_sources=[f"{__package__}.oauth_tokens:OAuthTokens"],
    )
