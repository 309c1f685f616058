from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest

PATH = "spec.featureSet"
SETS_OF_2021 = ("", "CustomNoUpgrade", "IPv6DualStackNoUpgrade", "LatencySensitive", "TechPreviewNoUpgrade")
FINAL_SETS = {"TechPreviewNoUpgrade": "tech preview features", "CustomNoUpgrade": "custom feature gates"}


class ValidateFeatureGate(Validator):
    """Under the current rules most of this is the CRD's business."""

    rule = on_writes("featuregates.config.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        chosen, before = spec.get("featureSet", ""), None if old is None else old.get("featureSet", "")
        if self.context.openshift_rules == "current":
            if chosen == "OKD":
                yield field.forbidden(PATH, "OKD featureset is not supported on OpenShift clusters")
        elif chosen != before:
            if chosen not in SETS_OF_2021:
                yield field.not_supported(PATH, chosen, SETS_OF_2021)
            if before in FINAL_SETS:
                yield field.forbidden(PATH, f"once enabled, {FINAL_SETS[before]} may not be disabled")
