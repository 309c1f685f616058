from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import SCHEDULER_CONFIGS
from fakecp.sdk.admission import AdmissionRequest


class ValidateScheduler(Validator):
    rule = on_writes(SCHEDULER_CONFIGS.name)

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        if name := meta.dig(spec, "policy", "name"):
            yield from field.each_invalid("spec.Policy.name", name, names.dns_subdomain(str(name)))
