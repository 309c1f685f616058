"""The plugins of kube-apiserver."""

from fakecp.sdk import modules
from fakecp.sdk.plugin import PluginEntry


def _plugin(name: str, module: str = "", *, on_by_default: bool = True, last: bool = False) -> PluginEntry:
    return PluginEntry(name, f"{__name__}.{module or modules.snake_case(name)}:{name}", on_by_default, last)


PLUGINS = (
    _plugin("NamespaceLifecycle"),
    _plugin("LimitRanger"),
    _plugin("ServiceAccount"),
    _plugin("NodeRestriction", on_by_default=False),
    _plugin("TaintNodesByCondition"),
    _plugin("AlwaysPullImages", on_by_default=False),
    _plugin("PodSecurity", "pod_security.plugin"),
    _plugin("PodNodeSelector", on_by_default=False),
    _plugin("Priority"),
    _plugin("DefaultTolerationSeconds"),
    _plugin("PodTolerationRestriction", on_by_default=False),
    _plugin("DefaultStorageClass", "default_classes"),
    _plugin("StorageObjectInUseProtection"),
    _plugin("OwnerReferencesPermissionEnforcement", on_by_default=False),
    _plugin("PersistentVolumeClaimResize"),
    _plugin("RuntimeClass"),
    _plugin("CertificateApproval", "certificates"),
    _plugin("CertificateSigning", "certificates"),
    _plugin("CertificateSubjectRestriction", "certificates"),
    _plugin("DefaultIngressClass", "default_classes"),
    _plugin("MutatingAdmissionWebhook", "dynamic", last=True),
    _plugin("ValidatingAdmissionPolicy", "dynamic", last=True),
    _plugin("ValidatingAdmissionWebhook", "dynamic", last=True),
    _plugin("ResourceQuota", last=True),
)
ABSENT_PLUGINS = {
    *("AlwaysAdmit", "AlwaysDeny", "ClusterTrustBundleAttest", "DenyServiceExternalIPs", "EventRateLimit"),
    *("ExtendedResourceToleration", "ImagePolicyWebhook", "LimitPodHardAntiAffinityTopology"),
    *("MutatingAdmissionPolicy", "NamespaceAutoProvision", "NamespaceExists", "PodTopologyLabels"),
}
"""Upstream has these off, or behind a feature gate that is. They can be disabled, but not enabled."""
