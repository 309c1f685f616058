"""What OpenShift's API server adds to admission, in its order."""

from fakecp.sdk.plugin import PluginEntry

SCC = "security.openshift.io/SecurityContextConstraint"
DENY_DELETE_CONFIGURATION = "config.openshift.io/DenyDeleteClusterConfiguration"
ENFORCING = (SCC, DENY_DELETE_CONFIGURATION)


def _plugin(name: str, module: str, *, on_by_default: bool = True) -> PluginEntry:
    """Its class has the last part of its name."""
    return PluginEntry(name, f"fakecp.admission.openshift.{module}:{name.rpartition('/')[2]}", on_by_default)


PLUGINS = (
    _plugin("autoscaling.openshift.io/ManagementCPUsOverride", "management_cpus_override"),
    _plugin("network.openshift.io/RestrictedEndpointsAdmission", "restricted_endpoints"),
    _plugin(SCC, "scc.plugin", on_by_default=False),
    _plugin("route.openshift.io/RouteHostAssignment", "route_host_assignment"),
    _plugin("storage.openshift.io/CSIInlineVolumeSecurity", "csi_inline_volume_security"),
    _plugin("autoscaling.openshift.io/ManagedNode", "managed_node"),
    _plugin("config.openshift.io/ValidateAPIServer", "validate_api_server"),
    _plugin("config.openshift.io/ValidateFeatureGate", "validate_feature_gate"),
    _plugin("operator.openshift.io/ValidateDNS", "validate_dns"),
    _plugin("config.openshift.io/ValidateOAuth", "validate_oauth"),
    _plugin(DENY_DELETE_CONFIGURATION, "deny_delete_cluster_configuration", on_by_default=False),
    _plugin("operator.openshift.io/DenyDeleteClusterOperators", "deny_delete_cluster_operators"),
    _plugin("security.openshift.io/ValidateSecurityContextConstraints", "scc.definitions"),
    _plugin("config.openshift.io/ValidateNetwork", "validate_network"),
    _plugin("config.openshift.io/ValidateAPIRequestCount", "validate_api_request_count"),
    _plugin("config.openshift.io/RestrictExtremeWorkerLatencyProfile", "restrict_extreme_worker_latency_profile"),
    _plugin("operator.openshift.io/ValidateKubeControllerManager", "validate_kube_controller_manager"),
    _plugin("config.openshift.io/ValidateImageMirrorKinds", "validate_image_mirror_kinds", on_by_default=False),
    _plugin("security.openshift.io/DefaultSecurityContextConstraints", "scc.definitions"),
    _plugin("route.openshift.io/ValidateRoute", "validate_route"),
    _plugin("route.openshift.io/DefaultRoute", "default_route"),
)
