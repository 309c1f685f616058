"""What the OpenShift presets add. `extension.py` names all of it, with the plugins and controllers.

Here are the names that its parts share.
"""

from fakecp.api import meta
from fakecp.api.resources import Resource
from fakecp.sdk.protocols import Reader

VERSION = "4.21.0"
"""The release that is built on Kubernetes 1.34."""

API_SERVICES = Resource("apiregistration.k8s.io", "v1", "apiservices", "APIService", namespaced=False)
FEATURE_GATES = Resource("config.openshift.io", "v1", "featuregates", "FeatureGate", namespaced=False)
PROXIES = Resource("config.openshift.io", "v1", "proxies", "Proxy", namespaced=False)
BINDING_RESTRICTIONS = Resource("authorization.openshift.io", "v1", "rolebindingrestrictions", "RoleBindingRestriction")

TRUST_LABEL = "config.openshift.io/inject-trusted-cabundle"

# The namespace annotations that a controller allocates and that security context constraints read.
UID_RANGE = "openshift.io/sa.scc.uid-range"
SUPPLEMENTAL_GROUPS = "openshift.io/sa.scc.supplemental-groups"
MCS = "openshift.io/sa.scc.mcs"

TOKEN_PREFIX = "sha256~"
"""Of an OAuth access token, and of the name of its object."""

DEFAULT_DOMAIN = "router.default.svc.cluster.local"

ALLOCATOR_ACCOUNT = ("openshift-infra", "namespace-security-allocation-controller")
ROUTER_ACCOUNT = ("openshift-ingress", "router")
LABEL_SYNCER = "pod-security-admission-label-synchronization-controller"


def enforces_pod_security(reader: Reader) -> bool:
    """A feature gate decides whether `restricted` is enforced, or only warned of."""
    versions = meta.dig(reader.find(FEATURE_GATES, meta.ObjectKey("", "cluster")), "status", "featureGates")
    gate = {"name": "OpenShiftPodSecurityAdmission"}
    return isinstance(versions, list) and any(gate in (meta.dig(each, "enabled") or ()) for each in versions)
