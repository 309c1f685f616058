"""What OpenShift's API server adds to admission."""

from fakecp.admission.plugin import Registration

PLUGINS = (
    Registration(
        "autoscaling.openshift.io/ManagementCPUsOverride", "openshift.management_cpus_override:ManagementCPUsOverride"
    ),
)
