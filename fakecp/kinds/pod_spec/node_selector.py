"""Node selectors, as in node affinity and in a volume's, and the node labels that are deprecated."""

from collections.abc import Iterator

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

DEPRECATED_LABELS = {
    "beta.kubernetes.io/arch": 'deprecated since v1.14; use "kubernetes.io/arch" instead',
    "beta.kubernetes.io/os": 'deprecated since v1.14; use "kubernetes.io/os" instead',
    "failure-domain.beta.kubernetes.io/region": 'deprecated since v1.17; use "topology.kubernetes.io/region" instead',
    "failure-domain.beta.kubernetes.io/zone": 'deprecated since v1.17; use "topology.kubernetes.io/zone" instead',
    "beta.kubernetes.io/instance-type": 'deprecated since v1.17; use "node.kubernetes.io/instance-type" instead',
    "node-role.kubernetes.io/master": 'use "node-role.kubernetes.io/control-plane" instead',
}


def validate(path: str, selector: Object) -> Errors:
    yield from checks.present(path, selector, "nodeSelectorTerms", detail="must have at least one node selector term")
    for at, term in checks.each(path, selector, "nodeSelectorTerms"):
        yield from validate_term(at, term)


def validate_term(path: str, term: Object, *, any_value: bool = False) -> Errors:
    for at, requirement in checks.each(path, term, "matchExpressions"):
        yield from _validate_operator(at, requirement["operator"], requirement.get("values", []))
        yield from checks.syntax(at, requirement, "key", names.qualified_name)
        for where, value in checks.indexed(f"{at}.values", () if any_value else requirement.get("values")):
            yield from field.each_invalid(where, value, names.label_value(value))
    for at, requirement in checks.each(path, term, "matchFields"):
        if requirement["operator"] not in ("In", "NotIn"):
            yield field.invalid(f"{at}.operator", requirement["operator"], "not a valid selector operator")
        elif len(requirement.get("values", ())) != 1:
            detail = "must be only one value when `operator` is 'In' or 'NotIn' for node field selector"
            yield field.required(f"{at}.values", detail)
        if requirement["key"] != "metadata.name":
            yield field.invalid(f"{at}.key", requirement["key"], "not a valid field selector key")
            continue
        for where, value in checks.each(at, requirement, "values"):
            yield from field.each_invalid(where, value, names.dns_subdomain(value))


def _validate_operator(path: str, operator: str, values: list[str]) -> Errors:
    at = f"{path}.values"
    if operator in ("In", "NotIn"):
        if not values:
            yield field.required(at, "must be specified when `operator` is 'In' or 'NotIn'")
    elif operator in ("Exists", "DoesNotExist"):
        if values:
            yield field.forbidden(at, "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
    elif operator not in ("Gt", "Lt"):
        yield field.invalid(f"{path}.operator", operator, "not a valid selector operator")
    elif len(values) != 1:
        yield field.required(at, "must be specified single value when `operator` is 'Lt' or 'Gt'")


def term_warnings(path: str, term: Object, *, check_values: bool = False) -> Iterator[str]:
    for at, requirement in checks.each(path, term, "matchExpressions"):
        if advice := DEPRECATED_LABELS.get(requirement["key"]):
            yield f"{at}.key: {requirement['key']} is {advice}"
        for where, value in checks.indexed(f"{at}.values", requirement.get("values") if check_values else ()):
            for problem in names.label_value(value):
                yield f"{where}: {value} is invalid, {problem}"
