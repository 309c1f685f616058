"""Under the current rules it is the FeatureGate CRD, and not a plugin, that knows the feature sets."""

from fakecp.api import meta
from fakecp.api.meta import Object

CRD_NAME = "featuregates.config.openshift.io"
FINAL_SETS = ("CustomNoUpgrade", "DevPreviewNoUpgrade", "TechPreviewNoUpgrade")


def tighten(crd: Object) -> None:
    spec = meta.dig(crd["spec"]["versions"][0], "schema", "openAPIV3Schema", "properties", "spec")
    kept = {"rule": "!has(oldSelf.featureSet) || has(self.featureSet)", "message": ".spec.featureSet cannot be removed"}
    final = [
        {"rule": f"oldSelf != '{name}' || self == oldSelf", "message": f"{name} may not be changed"}
        for name in FINAL_SETS
    ]
    spec["x-kubernetes-validations"] = [kept]
    spec["properties"]["featureSet"] |= {"enum": [*FINAL_SETS, "OKD", ""], "x-kubernetes-validations": final}
