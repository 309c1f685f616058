"""Models of the OpenShift kinds. `tools.generate_crds` turns each module's `DEFINITIONS` into committed CRDs."""

# The namespace annotations that a controller allocates and that security context constraints read.
UID_RANGE = "openshift.io/sa.scc.uid-range"
SUPPLEMENTAL_GROUPS = "openshift.io/sa.scc.supplemental-groups"
MCS = "openshift.io/sa.scc.mcs"

TOKEN_PREFIX = "sha256~"
"""Of an OAuth access token, and of the name of its object."""
