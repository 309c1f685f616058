from typing import Any

from fakecp.api import conditions, field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.status_only import StatusOnlyRules
from fakecp.kinds.strategy import Strategy, age

_VERBS = ("create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch")
_DISTINGUISHERS = ("ByNamespace", "ByUser")
_SUBJECTS = {"ServiceAccount": "serviceAccount", "User": "user", "Group": "group"}
_NAMESPACE_RULE = "each member of this list must be '*' or a DNS-1123 label; "


def _validate_subject(path: str, subject: Object) -> Errors:
    kind = subject["kind"]
    if kind not in _SUBJECTS:
        yield field.not_supported(f"{path}.kind", kind, sorted(_SUBJECTS))
        return
    own = _SUBJECTS[kind]
    at, named = f"{path}.{own}", subject.get(own)
    if named is None:
        yield field.required(at, f"{own} is required when subject kind is '{kind}'")
    elif kind != "ServiceAccount":
        yield from checks.present(at, named, "name")
    else:
        if named["name"] != "*":
            yield from checks.required_syntax(at, named, "name", names.dns_subdomain)
        if named["namespace"]:
            yield from checks.syntax(at, named, "namespace", names.dns_label)
        else:
            yield field.required(f"{at}.namespace", "must specify namespace for service account")
    for other, name in _SUBJECTS.items():
        if other != kind and name in subject:
            yield field.forbidden(f"{path}.{name}", f"{name} is forbidden when subject kind is not '{other}'")


def _validate_list(path: str, rule: Object, name: str, what: str, subject: str) -> Errors:
    values, at = rule[name] or [], f"{path}.{name}"
    if not values:
        yield field.required(at, f"{subject} at least one {what}")
    elif "*" in values:
        if len(values) > 1:
            others = {"apiGroups": "api groups", "nonResourceURLs": "non-resource URLs"}.get(name, name)
            yield field.invalid(at, values, f"if '*' is present, must not specify other {others}")
    elif name == "verbs" and not set(values) <= set(_VERBS):
        yield field.not_supported(at, values, _VERBS)
    elif name == "nonResourceURLs":
        for index, url in enumerate(values):
            yield from field.each_invalid(f"{at}[{index}]", url, _url_problems(url)[:1])


def _url_problems(url: str) -> list[str]:
    failures = (
        (not url, "must not be empty"),
        (not url.startswith("/"), "must start with slash"),
        (" " in url, "must not contain white-space"),
        ("//" in url, "must not contain double slash"),
        ("*" in url.removesuffix("/*"), "wildcard can only do suffix matching"),
    )
    return [problem for failed, problem in failures if failed]


def _validate_resource_rule(path: str, rule: Object) -> Errors:
    yield from _validate_list(path, rule, "verbs", "value", "verbs must contain")
    yield from _validate_list(path, rule, "apiGroups", "api group", "resource rules must supply")
    yield from _validate_list(path, rule, "resources", "resource", "resource rules must supply")
    namespaces = rule["namespaces"] or []
    if not namespaces and not rule.get("clusterScope"):
        detail = "resource rules that are not cluster scoped must supply at least one namespace"
        yield field.required(f"{path}.namespaces", detail)
    elif "*" not in namespaces:
        for at, name in checks.each(path, rule, "namespaces"):
            yield from field.each_invalid(at, name, (_NAMESPACE_RULE + problem for problem in names.dns_label(name)))
    elif len(namespaces) > 1:
        yield field.invalid(f"{path}.namespaces", namespaces, "if '*' is present, must not specify other namespaces")


def _validate_rule(path: str, rule: Object) -> Errors:
    if not rule["subjects"]:
        yield field.required(f"{path}.subjects", "subjects must contain at least one value")
    for at, subject in checks.each(path, rule, "subjects"):
        yield from _validate_subject(at, subject)
    if "resourceRules" not in rule and "nonResourceRules" not in rule:
        yield field.required(path, "at least one of resourceRules and nonResourceRules has to be non-empty")
    for at, inner in checks.each(path, rule, "resourceRules"):
        yield from _validate_resource_rule(at, inner)
    for at, inner in checks.each(path, rule, "nonResourceRules"):
        yield from _validate_list(at, inner, "verbs", "value", "verbs must contain")
        yield from _validate_list(at, inner, "nonResourceURLs", "value", "nonResourceURLs must contain")


class ConditionRules(StatusOnlyRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        seen: set[str] = set()
        for at, condition in checks.each("status", new["status"], "conditions"):
            yield from checks.repeated(f"{at}.type", condition.get("type", ""), seen)
            yield from checks.present(at, condition, "type")


class FlowSchemaStrategy(Strategy):
    generation_follows = ("spec",)
    subresources = {"status": ConditionRules()}

    def default(self, obj: Object) -> None:
        obj["spec"]["matchingPrecedence"] = obj["spec"]["matchingPrecedence"] or 1000

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        spec = obj["spec"]
        precedence, path = spec["matchingPrecedence"], "spec.matchingPrecedence"
        if not 0 < precedence <= 10000:
            yield field.invalid(
                path, precedence, "must be a positive value" if precedence < 0 else "must not be greater than 10000"
            )
        elif precedence == 1 and meta.name(obj) != "exempt":
            yield field.invalid(path, precedence, "only the schema named 'exempt' may have matchingPrecedence 1")
        if (method := spec.get("distinguisherMethod")) and method["type"] not in _DISTINGUISHERS:
            yield field.not_supported("spec.distinguisherMethod.type", {"Type": method["type"]}, _DISTINGUISHERS)
        level = spec["priorityLevelConfiguration"]
        if level["name"]:
            yield from checks.syntax("spec.priorityLevelConfiguration", level, "name", names.dns_subdomain)
        else:
            yield field.required("spec.priorityLevelConfiguration.name", "must reference a priority level")
        for at, rule in checks.each("spec", spec, "rules"):
            yield from _validate_rule(at, rule)

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, dangling = obj["spec"], conditions.find(conditions.of(obj), "Dangling")
        return [
            meta.name(obj),
            spec["priorityLevelConfiguration"]["name"],
            spec["matchingPrecedence"],
            spec.get("distinguisherMethod", {}).get("type", "<none>"),
            age(obj, now),
            dangling.get("status", "") if dangling else "?",
        ]


STRATEGY = FlowSchemaStrategy()
