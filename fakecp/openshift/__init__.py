"""What the OpenShift presets add. `extension.py` names all of it, with the plugins and controllers.

Here are the names that its parts share.
"""

from fakecp.api.resources import Resource

VERSION = "4.21.0"
"""The release that is built on Kubernetes 1.34."""

API_SERVICES = Resource("apiregistration.k8s.io", "v1", "apiservices", "APIService", namespaced=False)
FEATURE_GATES = Resource("config.openshift.io", "v1", "featuregates", "FeatureGate", namespaced=False)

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
