"""The rules and selectors with which webhooks, policies and bindings choose their requests."""

from collections.abc import Iterable

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata

FAILURE_POLICIES = ("Fail", "Ignore")
MATCH_POLICIES = ("Equivalent", "Exact")
_OPERATIONS = ("*", "CONNECT", "CREATE", "DELETE", "UPDATE")
_RULE_LISTS = ("resourceRules", "excludeResourceRules")


def default(criteria: Object, rule_lists: Iterable[str] = _RULE_LISTS) -> None:
    criteria.setdefault("matchPolicy", "Equivalent")
    criteria.setdefault("namespaceSelector", {})
    criteria.setdefault("objectSelector", {})
    for name in rule_lists:
        for rule in criteria.get(name, ()):
            rule.setdefault("scope", "*")


def validate_selectors(path: str, criteria: Object) -> Errors:
    for name in ("namespaceSelector", "objectSelector"):
        yield from metadata.validate_selector(f"{path}.{name}", criteria[name])


def validate_resources(path: str, criteria: Object) -> Errors:
    """A MatchResources."""
    yield from checks.one_of(path, criteria, "matchPolicy", MATCH_POLICIES)
    yield from validate_selectors(path, criteria)
    for at, rule in (entry for name in _RULE_LISTS for entry in checks.each(path, criteria, name)):
        seen: set[str] = set()
        for name_at, name in checks.each(at, rule, "resourceNames"):
            yield from field.each_invalid(name_at, name, names.path_segment(name))
            yield from checks.repeated(name_at, name, seen)
        yield from validate_rule(at, rule)


def validate_rule(path: str, rule: Object) -> Errors:
    yield from _wildcard_alone(path, rule, "operations", "operations")
    for at, operation in checks.each(path, rule, "operations"):
        if operation not in _OPERATIONS:
            yield field.not_supported(at, operation, _OPERATIONS)
    yield from _wildcard_alone(path, rule, "apiGroups", "API groups")
    yield from _wildcard_alone(path, rule, "apiVersions", "API versions")
    yield from (field.required(at) for at, version in checks.each(path, rule, "apiVersions") if not version)
    yield from checks.present(path, rule, "resources")
    yield from _validate_patterns(f"{path}.resources", rule.get("resources", []))
    yield from checks.one_of(path, rule, "scope", ("*", "Cluster", "Namespaced"))


def _wildcard_alone(path: str, rule: Object, name: str, what: str) -> Errors:
    yield from checks.present(path, rule, name)
    if len(entries := rule.get(name, ())) > 1 and "*" in entries:
        yield field.invalid(f"{path}.{name}", entries, f"if '*' is present, must not specify other {what}")


def _validate_patterns(path: str, patterns: list[str]) -> Errors:
    earlier: set[str] = set()
    for at, pattern in checks.indexed(path, patterns):
        main, slash, below = pattern.partition("/")
        if not pattern:
            yield field.required(at)
        for wider in (f"{main}/*", f"*/{below}"):
            if slash and wider in earlier:
                yield field.invalid(at, pattern, f"if '{wider}' is present, must not specify {pattern}")
        earlier.add(pattern)
    if len(patterns) > 1 and "*/*" in patterns:
        yield field.invalid(path, patterns, "if '*/*' is present, must not specify other resources")
    # Upstream looks only at the last of those without a subresource.
    if "*" in patterns and [pattern for pattern in patterns if pattern and "/" not in pattern][-1] != "*":
        yield field.invalid(path, patterns, "if '*' is present, must not specify other resources without subresources")
