from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.admissionregistration import matching
from fakecp.kinds.strategy import Strategy, age

_ACTIONS = ("Audit", "Deny", "Warn")


class BindingStrategy(Strategy):
    unconditional_update = False
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        if "matchResources" in obj["spec"]:
            matching.default(obj["spec"]["matchResources"])

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from super().validate(obj)
        yield from checks.required_syntax("spec", spec, "policyName", names.dns_subdomain)
        if "paramRef" in spec:
            yield from _validate_reference("spec.paramRef", spec["paramRef"])
        if "matchResources" in spec:
            yield from matching.validate_resources("spec.matchResources", spec["matchResources"])
        yield from _validate_actions("spec.validationActions", spec.get("validationActions", []))

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        reference, shown = obj["spec"].get("paramRef", {}), "<unset>"
        if "name" in reference:
            shown = f"{reference.get('namespace', '*')}/{reference['name']}"
        elif "selector" in reference:
            shown = _selector_text(reference["selector"])
        return [meta.name(obj), obj["spec"]["policyName"], shown, age(obj, now)]


def _selector_text(selector: Object) -> str:
    """As Go prints the struct."""
    pairs = "".join(f"{key}: {value}," for key, value in sorted(selector.get("matchLabels", {}).items()))
    terms = "".join(
        f"LabelSelectorRequirement{{Key:{term['key']},Operator:{term['operator']},"
        f"Values:[{' '.join(term.get('values', ()))}],}},"
        for term in selector.get("matchExpressions", ())
    )
    fields = f"MatchLabels:map[string]string{{{pairs}}},MatchExpressions:[]LabelSelectorRequirement{{{terms}}},"
    return f"&LabelSelector{{{fields}}}"


def _validate_reference(path: str, reference: Object) -> Errors:
    exclusive = "name and selector are mutually exclusive"
    yield from checks.syntax(path, reference, "name", names.path_segment)
    if "name" in reference and "selector" in reference:
        yield field.forbidden(f"{path}.name", exclusive)
    yield from metadata.validate_selector(f"{path}.selector", reference.get("selector"))
    if "name" in reference and "selector" in reference:
        yield field.forbidden(f"{path}.selector", exclusive)
    if "name" not in reference and "selector" not in reference:
        yield field.required(path, "one of name or selector must be specified")
    yield from checks.required_one_of(path, reference, "parameterNotFoundAction", ("Deny", "Allow"))


def _validate_actions(path: str, actions: list[str]) -> Errors:
    seen: set[str] = set()
    for at, action in checks.indexed(path, actions):
        if action not in _ACTIONS:
            yield field.not_supported(at, action, _ACTIONS)
        yield from checks.repeated(at, action, seen)
    if {"Deny", "Warn"} <= seen:
        why = "repeating the same validation failure information in the API response and headers serves no purpose"
        yield field.invalid(path, actions, f"must not contain both Deny and Warn ({why})")
    if not actions:
        yield field.required(path, "at least one validation action is required")


STRATEGY = BindingStrategy()
