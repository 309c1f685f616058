"""What OpenShift's API server adds to admission, in its order, and what it changes in that of Kubernetes."""

from fakecp.sdk.plugin import PluginEntry

_PACKAGE = "fakecp.admission"


def entries(*, enforcing: bool) -> list[PluginEntry]:
    def plugin(name: str, module: str, on_by_default: bool = True, last: bool = False) -> PluginEntry:
        """Its class has the last part of its name."""
        return PluginEntry(name, f"{_PACKAGE}.openshift.{module}:{name.rpartition('/')[2]}", on_by_default, last)

    return [
        *(_REPLACEMENTS if enforcing else ()),
        plugin("autoscaling.openshift.io/ManagementCPUsOverride", "management_cpus_override"),
        plugin("authorization.openshift.io/RestrictSubjectBindings", "restrict_subject_bindings", enforcing),
        plugin("scheduling.openshift.io/OriginPodNodeEnvironment", "origin_pod_node_environment", enforcing),
        plugin("network.openshift.io/ExternalIPRanger", "external_ip_ranger", enforcing),
        plugin("network.openshift.io/RestrictedEndpointsAdmission", "restricted_endpoints"),
        plugin("security.openshift.io/SecurityContextConstraint", "scc.plugin", enforcing),
        plugin("security.openshift.io/SCCExecRestrictions", "scc.plugin", enforcing),
        plugin("route.openshift.io/RouteHostAssignment", "route_host_assignment"),
        plugin("storage.openshift.io/CSIInlineVolumeSecurity", "csi_inline_volume_security"),
        plugin("autoscaling.openshift.io/ManagedNode", "managed_node"),
        plugin("autoscaling.openshift.io/MixedCPUs", "mixed_cpus", enforcing),
        plugin("storage.openshift.io/PerformantSecurityPolicy", "performant_security_policy", enforcing),
        plugin("config.openshift.io/ValidateAPIServer", "validate_api_server"),
        plugin("config.openshift.io/ValidateFeatureGate", "validate_feature_gate"),
        plugin("operator.openshift.io/ValidateDNS", "validate_dns"),
        plugin("config.openshift.io/ValidateOAuth", "validate_oauth"),
        plugin("config.openshift.io/DenyDeleteClusterConfiguration", "deny_delete_cluster_configuration", enforcing),
        plugin("operator.openshift.io/DenyDeleteClusterOperators", "deny_delete_cluster_operators"),
        plugin("config.openshift.io/ValidateScheduler", "validate_scheduler", enforcing),
        plugin("security.openshift.io/ValidateSecurityContextConstraints", "scc.definitions"),
        plugin("authorization.openshift.io/ValidateRoleBindingRestriction", "restrict_subject_bindings", enforcing),
        plugin("config.openshift.io/ValidateNetwork", "validate_network"),
        plugin("config.openshift.io/ValidateAPIRequestCount", "validate_api_request_count"),
        plugin("config.openshift.io/RestrictExtremeWorkerLatencyProfile", "restrict_extreme_worker_latency_profile"),
        plugin("operator.openshift.io/ValidateKubeControllerManager", "validate_kube_controller_manager"),
        plugin("config.openshift.io/ValidateImageMirrorKinds", "validate_image_mirror_kinds", on_by_default=False),
        plugin("security.openshift.io/DefaultSecurityContextConstraints", "scc.definitions"),
        plugin("route.openshift.io/ValidateRoute", "validate_route"),
        plugin("route.openshift.io/DefaultRoute", "default_route"),
        plugin("quota.openshift.io/ClusterResourceQuota", "cluster_resource_quota", enforcing, last=True),
    ]


_REPLACEMENTS = [
    PluginEntry(name, f"{_PACKAGE}.{module}:{name}", replaces=True)
    for name, module in {
        "ServiceAccount": "openshift.patched",
        "NodeRestriction": "openshift.patched",
        "PodSecurity": "openshift.patched",
        "PodNodeSelector": "kubernetes.pod_node_selector",
        "PodTolerationRestriction": "kubernetes.pod_toleration_restriction",
        "OwnerReferencesPermissionEnforcement": "kubernetes.owner_references_permission_enforcement",
    }.items()
]
