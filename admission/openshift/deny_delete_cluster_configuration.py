from fakecp.admission.openshift.deny_delete_cluster_operators import required_object
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

PROTECTED_NAMES = {"clusterversions": "version", "clusteroperators": None}
"""For every other resource of the group it is `cluster`."""


class DenyDeleteClusterConfiguration(Plugin):
    rule = Rule({"*"}, {Operation.DELETE})

    def validate(self, request: AdmissionRequest) -> None:
        resource = request.resource
        if resource.group == "config.openshift.io" and request.name == PROTECTED_NAMES.get(resource.plural, "cluster"):
            raise required_object(request)
