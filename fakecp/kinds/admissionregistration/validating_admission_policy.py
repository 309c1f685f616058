import contextlib
import dataclasses
import re
from collections.abc import Generator
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.cel import admission, types
from fakecp.cel.admission import Scope
from fakecp.cel.syntax import CompileError
from fakecp.kinds import checks, go_values
from fakecp.kinds.admissionregistration import expressions, matching
from fakecp.kinds.strategy import StatusRules, Strategy, age

MAX_ANNOTATIONS = 20
MAX_ANNOTATION_BYTES = 5 * 1024


class PolicyStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        meta.carry_over(old["metadata"], new["metadata"], "labels", "annotations", "finalizers", "ownerReferences")

    def validate_update(self, new: Object, old: Object) -> Errors:
        checked = new["status"].get("typeChecking", {})
        for at, warning in checks.each("status.typeChecking", checked, "expressionWarnings"):
            yield from checks.present(at, warning, "warning")
            if not warning["fieldRef"].strip():
                yield field.required(f"{at}.fieldRef")
        yield from checks.conditions("status", new["status"])


class PolicyStrategy(Strategy):
    unconditional_update = False
    generation_follows = ("spec",)
    subresources = {"status": PolicyStatusRules()}

    def default(self, obj: Object) -> None:
        obj["spec"].setdefault("failurePolicy", "Fail")
        if "matchConstraints" in obj["spec"]:
            matching.default(obj["spec"]["matchConstraints"])

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        yield from super().validate(obj)
        yield from checks.one_of("spec", spec, "failurePolicy", matching.FAILURE_POLICIES)
        if "paramKind" in spec:
            yield from _validate_param_kind("spec.paramKind", spec["paramKind"])
        if "matchConstraints" in spec:
            yield from matching.validate_resources("spec.matchConstraints", spec["matchConstraints"])
            yield from checks.present("spec.matchConstraints", spec["matchConstraints"], "resourceRules")
        else:
            yield field.required("spec.matchConstraints")
        yield from expressions.validate_conditions("spec", spec, has_params="paramKind" in spec)
        scope = yield from _validate_variables(spec)
        if "validations" not in spec and "auditAnnotations" not in spec:
            detail = "validations or auditAnnotations must contain at least one item"
            yield from checks.present("spec", spec, "validations", "auditAnnotations", detail=detail)
        for at, validation in checks.each("spec", spec, "validations"):
            yield from _validate_validation(at, validation, scope)
        yield from _validate_annotations(meta.name(obj), spec, scope)

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        kind = obj["spec"].get("paramKind")
        shown = f"{kind['apiVersion']}/{kind['kind']}" if kind else "<unset>"
        return [meta.name(obj), len(obj["spec"].get("validations", ())), shown, age(obj, now)]


def _validate_param_kind(path: str, kind: Object) -> Errors:
    at, given = f"{path}.apiVersion", kind.get("apiVersion", "")
    group, _, version = given.rpartition("/")
    if not given:
        yield field.required(at)
    elif "/" in group:
        yield field.invalid(at, given, f"unexpected GroupVersion string: {given}")
    else:
        if group and (problems := names.dns_subdomain(group)):
            yield field.invalid(at, group, ",".join(problems))
        if not version:
            yield field.invalid(at, given, "version must be specified")
        elif problems := names.dns_1035_label(version):
            yield field.invalid(at, version, ",".join(problems))
    yield from checks.present(path, kind, "kind")
    if "kind" in kind and (problems := names.dns_1035_label(kind["kind"].lower())):
        detail = f"may have mixed case, but should otherwise match: {','.join(problems)}"
        yield field.invalid(f"{path}.kind", kind["kind"], detail)


def _validate_variables(spec: Object) -> Generator[FieldError, None, Scope]:
    """Returns what the policy's other expressions can see."""
    scope = Scope("paramKind" in spec, variables=() if "variables" in spec else None)
    for at, variable in checks.each("spec", spec, "variables"):
        name, text, found = variable["name"], variable["expression"], types.DYN
        if not name.strip():
            yield field.required(f"{at}.name", "name is not specified")
        elif not re.fullmatch("[_a-zA-Z][_a-zA-Z0-9]*", name) or name in types.KEYWORDS:
            yield field.invalid(f"{at}.name", name, "must be a valid CEL identifier")
        if not text.strip():
            yield field.required(f"{at}.expression", "expression is not specified")
            continue
        yield from expressions.validate(f"{at}.expression", text, scope)
        with contextlib.suppress(CompileError):
            found = admission.compiled(text, scope).type
        scope = scope.with_variable(name, found)
    return scope


def _validate_validation(path: str, validation: Object, scope: Scope) -> Errors:
    if validation["expression"].strip():
        yield from expressions.validate(f"{path}.expression", validation["expression"], scope, "bool")
    else:
        yield field.required(f"{path}.expression", "expression is not specified")
    if (text := validation.get("messageExpression", "")).strip():
        for_message = dataclasses.replace(scope, has_authorizer=False)
        yield from expressions.validate(f"{path}.messageExpression", text, for_message, "string")
    elif text:
        yield field.invalid(f"{path}.messageExpression", text, "must be non-empty if specified")
    if (message := validation.get("message", "")).isspace():
        yield field.invalid(f"{path}.message", message, "must be non-empty if specified")
    elif re.search("[\n\r]", message.strip()):
        yield field.invalid(f"{path}.message", message, "must not contain line breaks")
    yield from checks.one_of(path, validation, "reason", ("Forbidden", "Invalid", "RequestEntityTooLarge"))


def _validate_annotations(policy: str, spec: Object, scope: Scope) -> Errors:
    if len(spec.get("auditAnnotations", ())) > MAX_ANNOTATIONS:
        shown = go_values.internal("admissionregistration.v1.AuditAnnotation", spec["auditAnnotations"])
        yield field.invalid(
            "spec.auditAnnotations", shown, f"must not have more than {MAX_ANNOTATIONS} auditAnnotations"
        )
    seen: set[str] = set()
    for at, annotation in checks.each("spec", spec, "auditAnnotations"):
        key, text = annotation["key"], annotation["valueExpression"].strip()
        if policy:
            yield from field.each_invalid(f"{at}.key", f"{policy}/{key}", names.qualified_name(f"{policy}/{key}"))
        else:
            yield field.invalid(f"{at}.key", key, "requires metadata.name be non-empty")
        if not text:
            yield field.required(f"{at}.valueExpression", "valueExpression is not specified")
        elif len(text.encode()) > MAX_ANNOTATION_BYTES:
            yield field.required(f"{at}.valueExpression", f"must not exceed {MAX_ANNOTATION_BYTES} bytes in length")
        else:
            given = annotation["valueExpression"]
            yield from expressions.validate(f"{at}.valueExpression", text, scope, "string", "null_type", shown=given)
        yield from checks.repeated(f"{at}.key", key, seen)


STRATEGY = PolicyStrategy()
