"""The feature sets, and the gates that each turns on."""

from pathlib import Path

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.openshift import VERSION

CRD_NAME = "featuregates.config.openshift.io"
FINAL_SETS = ("CustomNoUpgrade", "DevPreviewNoUpgrade", "TechPreviewNoUpgrade")


def status(spec: Object) -> Object:
    """Every known gate is in one of the two lists: library-go panics when it is asked about any other."""
    # Each set there adds its gates to those before it.
    added: dict[str, list[str]] = orjson.loads(Path(__file__).with_name("feature_gates.json").read_bytes())
    chosen = spec.get("featureSet") or "Default"
    included = list(added)[: list(added).index(chosen) + 1] if chosen in added else ["Default"]
    gates = {gate: name in included for name, its_gates in added.items() for gate in its_gates}
    if chosen == "CustomNoUpgrade":
        for name in ("enabled", "disabled"):
            listed = meta.dig(spec, "customNoUpgrade", name)
            gates |= {str(gate): name == "enabled" for gate in (listed if isinstance(listed, list) else ())}
    enabled, disabled = ([{"name": gate} for gate in sorted(gates) if gates[gate] is on] for on in (True, False))
    return {"featureGates": [{"version": VERSION, "enabled": enabled, "disabled": disabled}]}


def tighten(crd: Object) -> None:
    """Under the current rules it is the FeatureGate CRD, and not a plugin, that knows the feature sets."""
    spec = meta.dig(crd["spec"]["versions"][0], "schema", "openAPIV3Schema", "properties", "spec")
    kept = {"rule": "!has(oldSelf.featureSet) || has(self.featureSet)", "message": ".spec.featureSet cannot be removed"}
    final = [
        {"rule": f"oldSelf != '{name}' || self == oldSelf", "message": f"{name} may not be changed"}
        for name in FINAL_SETS
    ]
    spec["x-kubernetes-validations"] = [kept]
    spec["properties"]["featureSet"] |= {"enum": [*FINAL_SETS, "OKD", ""], "x-kubernetes-validations": final}
