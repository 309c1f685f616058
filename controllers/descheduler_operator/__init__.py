"""The operator that turns a KubeDescheduler into a policy and a running operand.

It is built in, and it is also the program of upstream's own Deployment, for which the built-in one stands back.
"""

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey

NAMESPACE = "openshift-kube-descheduler-operator"
POLICY_NAMESPACE = "openshift-config"
SINGLETON = ObjectKey(NAMESPACE, "cluster")
COMMAND = "cluster-kube-descheduler-operator"
SOFT_TAINTER_COMMAND = "/usr/bin/soft-tainter"
ACCOUNT = "fakecp-descheduler-operator"
"""Not upstream's account, which must hold only the rights that upstream's manifests give it."""

MONITORING_LABEL = "openshift.io/cluster-monitoring"
KUBEVIRT_LABEL = "kubevirt.io/schedulable"
PSI_ANNOTATION = "fakecp.test/psi"
SOFT_TAINT_PREFIX = "nodeutilization.descheduler.openshift.io/"
PROMETHEUS_ROUTE = ObjectKey("openshift-monitoring", "prometheus-k8s")


def policy_key(spec: Object) -> ObjectKey | None:
    """The ConfigMap that a KubeDescheduler's `policy` names."""
    name, namespace = meta.dig(spec, "policy", "name"), meta.dig(spec, "policy", "namespace")
    return ObjectKey(namespace or POLICY_NAMESPACE, name) if name else None
