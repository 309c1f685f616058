from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest


class RestrictExtremeWorkerLatencyProfile(Validator):
    """A cluster moves between the fastest and the slowest profile only by way of the medium one."""

    rule = on_writes("nodes.config.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        if old is None:
            return
        before, after = old.get("workerLatencyProfile", ""), spec.get("workerLatencyProfile", "")
        if {before or "Default", after or "Default"} == {"Default", "LowUpdateSlowReaction"}:
            detail = (
                f'cannot update worker latency profile from "{before}" to "{after}" as extreme profile transition is '
                "unsupported, please select any other profile with supported transition such as "
                '"MediumUpdateAverageReaction"'
            )
            yield field.invalid("spec.workerLatencyProfile", after, detail)
