"""The plugins of kube-apiserver."""

from fakecp.admission.plugin import Registration
from fakecp.api import modules


def _plugin(name: str, module: str = "", *, on_by_default: bool = True) -> Registration:
    return Registration(name, f"{__name__}.{module or modules.snake_case(name)}:{name}", on_by_default)


PLUGINS = (
    _plugin("NamespaceLifecycle"),
    _plugin("LimitRanger"),
    _plugin("ServiceAccount"),
    _plugin("TaintNodesByCondition"),
    _plugin("AlwaysPullImages", on_by_default=False),
    _plugin("PodSecurity", "pod_security.plugin"),
    _plugin("Priority"),
    _plugin("DefaultTolerationSeconds"),
    _plugin("DefaultStorageClass", "default_classes"),
    _plugin("StorageObjectInUseProtection"),
    _plugin("OwnerReferencesPermissionEnforcement", on_by_default=False),
    _plugin("PersistentVolumeClaimResize"),
    _plugin("RuntimeClass"),
    _plugin("CertificateApproval", "certificates"),
    _plugin("CertificateSigning", "certificates"),
    _plugin("CertificateSubjectRestriction", "certificates"),
    _plugin("DefaultIngressClass", "default_classes"),
)
LAST_PLUGINS = (
    _plugin("MutatingAdmissionWebhook", "dynamic"),
    _plugin("ValidatingAdmissionPolicy", "dynamic"),
    _plugin("ValidatingAdmissionWebhook", "dynamic"),
    _plugin("ResourceQuota"),
)
"""These follow OpenShift's plugins."""
ABSENT_PLUGINS = {
    *("AlwaysAdmit", "AlwaysDeny", "ClusterTrustBundleAttest", "DenyServiceExternalIPs", "EventRateLimit"),
    *("ExtendedResourceToleration", "ImagePolicyWebhook", "LimitPodHardAntiAffinityTopology"),
    *("MutatingAdmissionPolicy", "NamespaceAutoProvision", "NamespaceExists", "NodeRestriction", "PodNodeSelector"),
    *("PodTolerationRestriction", "PodTopologyLabels"),
}
"""Upstream has these off, or behind a feature gate that is. They can be disabled, but not enabled."""
