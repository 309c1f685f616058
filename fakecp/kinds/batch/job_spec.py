"""Validation of a JobSpec, in a Job or in a CronJob's template."""

from collections.abc import Iterator

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import checks, go_values
from fakecp.kinds.batch import indexes
from fakecp.kinds.pod_spec import validation

_COUNTS = (
    *("parallelism", "completions", "activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished"),
    *("backoffLimitPerIndex", "maxFailedIndexes"),
)
_ACTIONS = ("Count", "FailIndex", "FailJob", "Ignore")
_MANY, _MANY_AT_ONCE, _MAX_RULES = 100_000, 10_000, 20
_NEEDS_INDEXES = "requires indexed completion mode"


def is_indexed(spec: Object) -> bool:
    return spec.get("completionMode") == "Indexed"


def validate(path: str, spec: Object) -> Errors:
    yield from checks.non_negative(path, spec, *_COUNTS)
    if "maxFailedIndexes" in spec and "backoffLimitPerIndex" not in spec:
        yield field.required(f"{path}.backoffLimitPerIndex", "when maxFailedIndexes is specified")
    if "managedBy" in spec:
        yield from checks.domain_prefixed_path(f"{path}.managedBy", spec["managedBy"])
        if len(spec["managedBy"].encode()) > 63:
            yield field.too_long(f"{path}.managedBy", 63)
    yield from checks.one_of(path, spec, "completionMode", ("NonIndexed", "Indexed"))
    if is_indexed(spec):
        yield from _validate_indexed(path, spec)
    for name in ("backoffLimitPerIndex", "maxFailedIndexes"):
        if name in spec and spec.get("completionMode", "NonIndexed") == "NonIndexed":
            yield field.invalid(f"{path}.{name}", spec[name], _NEEDS_INDEXES)
    if "podFailurePolicy" in spec:
        yield from _validate_failure_rules(f"{path}.podFailurePolicy.rules", spec)
    if "successPolicy" in spec:
        yield from _validate_success_policy(f"{path}.successPolicy", spec)
    replacements = ("Failed",) if "podFailurePolicy" in spec else ("Failed", "TerminatingOrFailed")
    yield from checks.one_of(path, spec, "podReplacementPolicy", replacements)
    yield from validation.validate_template(f"{path}.template", spec["template"])
    at, policy = f"{path}.template.spec.restartPolicy", spec["template"]["spec"]["restartPolicy"]
    if policy == "Always":
        yield field.required(at, 'valid values: "OnFailure", "Never"')
    elif policy not in ("OnFailure", "Never"):
        yield field.not_supported(at, policy, ("OnFailure", "Never"))
    elif "podFailurePolicy" in spec and policy != "Never":
        yield field.invalid(at, policy, 'only "Never" is supported when podFailurePolicy is specified')


def warnings(path: str, spec: Object) -> Iterator[str]:
    if is_indexed(spec) and spec.get("completions", 0) > _MANY and spec.get("parallelism", 0) > _MANY_AT_ONCE:
        yield (
            f"{path}: In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than "
            "10^4, Kubernetes might not be able to track completedIndexes when a big number of indexes fail"
        )


def _at_most(path: str, spec: Object, name: str, limit: int, detail: str) -> Errors:
    if name in spec and spec[name] > limit:
        yield field.invalid(f"{path}.{name}", spec[name], f"must be less than or equal to {detail}")


def _validate_indexed(path: str, spec: Object) -> Errors:
    if "completions" not in spec:
        yield field.required(f"{path}.completions", "when completion mode is Indexed")
    yield from _at_most(path, spec, "parallelism", _MANY, f"{_MANY} when completion mode is Indexed")
    yield from _at_most(path, spec, "maxFailedIndexes", spec.get("completions", checks.MAX_INT32), "completions")
    yield from _at_most(path, spec, "maxFailedIndexes", _MANY, str(_MANY))
    if spec.get("completions", 0) > _MANY and "backoffLimitPerIndex" in spec:
        if "maxFailedIndexes" not in spec:
            yield field.required(f"{path}.maxFailedIndexes", f"must be specified when completions is above {_MANY}")
        detail = f"{_MANY_AT_ONCE} when completions are above {_MANY} and used with backoff limit per index"
        for name in ("parallelism", "maxFailedIndexes"):
            yield from _at_most(path, spec, name, _MANY_AT_ONCE, detail)


def _few(path: str, items: list[Object], limit: int = _MAX_RULES) -> Errors:
    if len(items) > limit:
        yield field.too_many(path, len(items), limit)


def _enum(path: str, holder: Object, name: str, supported: tuple[str, ...]) -> Errors:
    detail = f"valid values: [{' '.join(map(field.quote, supported))}]"
    return checks.required_one_of(path, holder, name, supported, detail)


def _validate_failure_rules(path: str, spec: Object) -> Errors:
    rules = spec["podFailurePolicy"]["rules"] or []
    yield from _few(path, rules)
    for at, rule in checks.indexed(path, rules):
        yield from _enum(at, rule, "action", _ACTIONS)
        if rule["action"] == "FailIndex" and "backoffLimitPerIndex" not in spec:
            yield field.invalid(f"{at}.action", "FailIndex", "requires the backoffLimitPerIndex to be set")
        if "onExitCodes" in rule:
            yield from _validate_exit_codes(f"{at}.onExitCodes", rule["onExitCodes"], spec["template"])
        yield from _few(f"{at}.onPodConditions", rule.get("onPodConditions", []))
        for where, pattern in checks.each(at, rule, "onPodConditions"):
            yield from checks.syntax(where, pattern, "type", names.qualified_name)
            yield from _enum(where, pattern, "status", ("False", "True", "Unknown"))
        if "onExitCodes" in rule and "onPodConditions" in rule:
            yield field.invalid(at, field.NO_VALUE, "specifying both OnExitCodes and OnPodConditions is not supported")
        elif "onExitCodes" not in rule and "onPodConditions" not in rule:
            yield field.invalid(at, field.NO_VALUE, "specifying one of OnExitCodes and OnPodConditions is required")


def _validate_exit_codes(path: str, requirement: Object, template: Object) -> Errors:
    yield from _enum(path, requirement, "operator", ("In", "NotIn"))
    name, codes = requirement.get("containerName"), requirement["values"] or []
    if name is not None and all(container["name"] != name for _, container in pods.containers(template)):
        detail = "must be one of the container or initContainer names in the pod template"
        yield field.invalid(f"{path}.containerName", name, detail)
    if not codes:
        yield field.invalid(f"{path}.values", requirement["values"], "at least one value is required")
    yield from _few(f"{path}.values", codes, 255)
    seen: set[int] = set()
    for at, code in checks.each(path, requirement, "values"):
        if code == 0 and requirement["operator"] == "In":
            yield field.invalid(at, 0, "must not be 0 for the In operator")
        yield from checks.repeated(at, code, seen)
    if codes != sorted(codes):
        yield field.invalid(f"{path}.values", codes, "must be ordered")


def _validate_success_policy(path: str, spec: Object) -> Errors:
    policy = spec["successPolicy"]
    if not is_indexed(spec):
        yield field.invalid(path, go_values.internal("batch.v1.SuccessPolicy", policy), _NEEDS_INDEXES)
        return
    detail = "at least one rules must be specified when the successPolicy is specified"
    yield from checks.present(path, policy, "rules", detail=detail)
    yield from _few(f"{path}.rules", policy["rules"] or [])
    for at, rule in checks.each(path, policy, "rules"):
        if not rule:
            yield field.required(at, "at least one of succeededCount or succeededIndexes must be specified")
        elif "completions" in spec:
            yield from _validate_success_rule(at, rule, spec["completions"])


def _validate_success_rule(path: str, rule: Object, completions: int) -> Errors:
    total, text = 0, rule.get("succeededIndexes", "")
    if len(text.encode()) > 64 * 1024:
        yield field.too_long(f"{path}.succeededIndexes", 64 * 1024)
    try:
        total = indexes.count(text, completions)
    except ValueError as error:
        yield field.invalid(f"{path}.succeededIndexes", text, f"error parsing succeededIndexes: {error}")
    yield from checks.non_negative(path, rule, "succeededCount")
    yield from _at_most(
        path, rule, "succeededCount", completions, f"{completions} (the number of specified completions)"
    )
    if "succeededIndexes" in rule:
        detail = f"{total} (the number of indexes in the specified succeededIndexes field)"
        yield from _at_most(path, rule, "succeededCount", total, detail)
