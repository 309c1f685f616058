"""OpenShift as an extension."""

import dataclasses
import functools

from fakecp.openshift import controllers, plugins, resources
from fakecp.openshift.seeds import installation
from fakecp.sdk import serving
from fakecp.sdk.extension import BuiltInKinds, Extension

READINESS_CHECKS = (
    "api-openshift-apiserver-available",
    "api-openshift-oauth-apiserver-available",
    "poststarthook/openshift.io-api-request-count-filter",
    "poststarthook/openshift.io-startkubeinformers",
    "poststarthook/openshift.io-openshift-apiserver-reachable",
    "poststarthook/openshift.io-oauth-apiserver-reachable",
    "poststarthook/quota.openshift.io-clusterquotamapping",
)
"""Upstream's wait once for what this one process has from its start, and pass from then on."""


def openshift(*, enforcing: bool, single_node: bool = False) -> Extension:
    """`enforcing` adds what would refuse, change or add to objects that are fine on plain Kubernetes."""
    kinds = resources.BY_GROUP_VERSION | (resources.ENFORCED_BY_GROUP_VERSION if enforcing else {})
    return Extension(
        "openshift",
        plugins=plugins.entries(enforcing=enforcing),
        controllers=[
            *controllers.EVERYWHERE,
            *(dataclasses.replace(each, on_by_default=enforcing) for each in controllers.ENFORCING),
            *(controllers.COUNTING if enforcing else ()),
        ],
        seed=functools.partial(installation.seed, enforcing=enforcing, single_node=single_node),
        kinds=[BuiltInKinds(kinds, f"{__package__}.kinds", f"{__package__}.handlers")],
        token_sources=[f"{__package__}.oauth_tokens:OAuthTokens"],
        readiness_checks=dict.fromkeys(READINESS_CHECKS if enforcing else (), serving.passes),
        request_observers=["fakecp.controllers.openshift.request_counts:observer"] if enforcing else [],
    )
