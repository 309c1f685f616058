from fakecp.api.errors import Forbidden
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin


class DenyDeleteClusterOperators(Plugin):
    rule = Rule({"storages.operator.openshift.io"}, {Operation.DELETE})

    def validate(self, request: AdmissionRequest) -> None:
        if request.name == "cluster":
            raise required_object(request)


def required_object(request: AdmissionRequest) -> Forbidden:
    return request.forbidden(
        f"deleting required {request.resource.name} resource, named {request.name}, is not allowed"
    )
