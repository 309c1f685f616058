from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest


class ValidateKubeControllerManager(Validator):
    rule = on_writes("kubecontrollermanagers.operator.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        if old and old.get("useMoreSecureServiceCA") and not spec.get("useMoreSecureServiceCA"):
            detail = "once enabled, the more secure service-ca.crt cannot be disabled"
            yield field.forbidden("spec.useMoreSecureServiceCA", detail)
