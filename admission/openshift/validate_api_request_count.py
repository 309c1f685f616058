from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest


class ValidateAPIRequestCount(Validator):
    rule = on_writes("apirequestcounts.apiserver.openshift.io")
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        if old is None and "." not in request.name:
            detail = f"apirequestcount {request.name}: name must be of the form 'resource.version.group'"
            yield field.invalid("metadata.name", request.name, detail)
