"""The plugins of kube-apiserver."""

from fakecp.admission.plugin import Registration

PLUGINS = (
    Registration("NamespaceLifecycle", "kubernetes.namespace_lifecycle:NamespaceLifecycle"),
    Registration("ServiceAccount", "kubernetes.service_account:ServiceAccount"),
    Registration("TaintNodesByCondition", "kubernetes.taint_nodes_by_condition:TaintNodesByCondition"),
    Registration("Priority", "kubernetes.priority:Priority"),
    Registration("DefaultTolerationSeconds", "kubernetes.default_toleration_seconds:DefaultTolerationSeconds"),
)
LAST_PLUGINS: tuple[Registration, ...] = ()
"""These follow OpenShift's plugins."""
