"""The controllers that OpenShift adds, with their accounts."""

import dataclasses

from fakecp.api import users
from fakecp.openshift import ALLOCATOR_ACCOUNT, LABEL_SYNCER, ROUTER_ACCOUNT
from fakecp.sdk.controller import ControllerEntry

_PACKAGE = "fakecp.controllers.openshift"


def _trusted(name: str, target: str, account: str, manager: str) -> ControllerEntry:
    """It has upstream's account, and every right. So it needs no role, which an older data file would lack."""
    user = users.service_account(*account.split("/"))
    user = dataclasses.replace(user, groups=(*user.groups, users.MASTERS))
    return ControllerEntry(name, f"{_PACKAGE}.{target}", user, manager=manager)


EVERYWHERE = (
    ControllerEntry(
        "namespace-security-allocation-controller",
        f"{_PACKAGE}.security_allocation:SecurityAllocation",
        users.service_account(*ALLOCATOR_ACCOUNT),
        manager="cluster-policy-controller",
    ),
    ControllerEntry(
        "router", f"{_PACKAGE}.router:Router", users.service_account(*ROUTER_ACCOUNT), manager="openshift-router"
    ),
    _trusted("service-ca", "on_demand:ServiceCA", "openshift-service-ca/service-ca", "service-ca-operator"),
    _trusted(
        "trusted-ca-bundle",
        "on_demand:TrustedBundle",
        "openshift-network-operator/cluster-network-operator",
        "cluster-network-operator",
    ),
    _trusted(
        "feature-gate-status",
        "on_demand:FeatureGateStatus",
        "openshift-config-operator/openshift-config-operator",
        "cluster-config-operator",
    ),
    _trusted(
        "olm", "on_demand:OperatorInstaller", "openshift-operator-lifecycle-manager/olm-operator-serviceaccount", "olm"
    ),
)
ENFORCING = (
    _trusted(
        "service-ca-certificate-publisher-controller",
        "service_ca.publisher:ServiceCAPublisher",
        "kube-system/service-ca-cert-publisher",
        "kube-controller-manager",
    ),
    _trusted(
        "pod-security-labels",
        "pod_security_labels.controller:PodSecurityLabels",
        "openshift-infra/podsecurity-admission-label-syncer-controller",
        LABEL_SYNCER,
    ),
    _trusted(
        "pull-secrets",
        "pull_secrets:PullSecrets",
        "openshift-infra/serviceaccount-pull-secrets-controller",
        "openshift.io/image-registry-pull-secrets_service-account-controller",
    ),
    _trusted(
        "ingress-to-route",
        "ingress_to_route:IngressToRoute",
        "openshift-infra/ingress-to-route-controller",
        "route-controller-manager",
    ),
)
"""These change or add objects that nobody asked them for."""
COUNTING = (
    _trusted(
        "cluster-quota",
        "cluster_quota:ClusterQuotaCounter",
        "openshift-infra/cluster-quota-reconciliation-controller",
        "cluster-policy-controller",
    ),
    ControllerEntry(
        "api-request-counts", f"{_PACKAGE}.request_counts:RequestCounts", users.API_SERVER, manager="kube-apiserver"
    ),
)
"""What these count is there only in the presets that enforce."""
