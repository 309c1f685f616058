"""What the OpenShift presets add. `extension.py` names all of it, with the plugins and controllers.

Here are the names that its parts share.
"""

# The namespace annotations that a controller allocates and that security context constraints read.
UID_RANGE = "openshift.io/sa.scc.uid-range"
SUPPLEMENTAL_GROUPS = "openshift.io/sa.scc.supplemental-groups"
MCS = "openshift.io/sa.scc.mcs"

TOKEN_PREFIX = "sha256~"
"""Of an OAuth access token, and of the name of its object."""

DEFAULT_DOMAIN = "router.default.svc.cluster.local"

ALLOCATOR_ACCOUNT = ("openshift-infra", "namespace-security-allocation-controller")
ROUTER_ACCOUNT = ("openshift-ingress", "router")
