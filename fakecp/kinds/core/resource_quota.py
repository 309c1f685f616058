from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import go_values, metadata
from fakecp.kinds.pod_spec import defaults, resources
from fakecp.kinds.strategy import StatusRules, Strategy, age

_COMPUTE = {f"{prefix}{name}" for prefix in ("", "requests.", "limits.") for name in ("cpu", "memory")}
_STANDARD = {
    *_COMPUTE,
    *("ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage", "requests.storage"),
    *("pods", "resourcequotas", "services", "replicationcontrollers", "secrets", "persistentvolumeclaims"),
    *("configmaps", "services.nodeports", "services.loadbalancers"),
}
_TRACKED = {
    "BestEffort": {"pods"},
    **dict.fromkeys(("Terminating", "NotTerminating", "NotBestEffort", "PriorityClass"), _COMPUTE | {"pods"}),
    "CrossNamespacePodAffinity": _COMPUTE | {"pods"},
    "VolumeAttributesClass": {"persistentvolumeclaims", "requests.storage"},
}
_OPPOSITES = ({"BestEffort", "NotBestEffort"}, {"Terminating", "NotTerminating"})


def _is_standard(name: str) -> bool:
    return name in _STANDARD or name.removeprefix("requests.").startswith(resources.HUGE_PAGES)


def _validate_amounts(path: str, holder: Object, section: str) -> Errors:
    for name, text in holder.get(section, {}).items():
        at = f"{path}.{section}[{name}]"
        yield from resources.validate_name(at, name)
        if "/" not in name and not _is_standard(name):
            yield field.invalid(at, name, "must be a standard resource for quota")
        yield from resources.validate_amount(at, name, text)


def _validate_scope(path: str, scope: str, spec: Object, shown: Any) -> Errors:
    if scope not in _TRACKED:
        yield field.invalid(path, shown, "unsupported scope")
        return
    for name in sorted(spec.get("hard", ())):
        if _is_standard(name) and name not in _TRACKED[scope]:
            yield field.invalid(path, shown, "unsupported scope applied to resource")


def _validate_conflicts(path: str, scopes: list[str], shown: Any) -> Errors:
    for pair in _OPPOSITES:
        if pair.issubset(scopes):
            yield field.invalid(path, shown, "conflicting scopes")


def _validate_selector(spec: Object) -> Errors:
    path, expressions = "spec.scopeSelector.matchExpressions", spec["scopeSelector"].get("matchExpressions", [])
    for expression in expressions:
        scope, operator = expression["scopeName"], expression["operator"]
        if scope not in _TRACKED:
            yield field.invalid(f"{path}.scopeName", scope, "unsupported scope")
        else:
            yield from _validate_scope(
                path, scope, spec, go_values.internal("core.v1.ScopeSelector", spec["scopeSelector"])
            )
            if scope not in ("PriorityClass", "VolumeAttributesClass") and operator != "Exists":
                scopes = ("Terminating", "NotTerminating", "BestEffort", "NotBestEffort")
                listed = ", ".join(f"ResourceQuotaScope{name}" for name in scopes)
                detail = (
                    f"must be 'Exists' when scope is any of {listed} or ResourceQuotaScopeCrossNamespacePodAffinity"
                )
                yield field.invalid(f"{path}.operator", operator, detail)
        if operator not in ("In", "NotIn", "Exists", "DoesNotExist"):
            yield field.invalid(f"{path}.operator", operator, "not a valid selector operator")
        elif operator in ("In", "NotIn") and "values" not in expression:
            detail = "must be at least one value when `operator` is 'In' or 'NotIn' for scope selector"
            yield field.required(f"{path}.values", detail)
        elif operator in ("Exists", "DoesNotExist") and "values" in expression:
            detail = "must be no value when `operator` is 'Exist' or 'DoesNotExist' for scope selector"
            yield field.invalid(f"{path}.values", expression["values"], detail)
    yield from _validate_conflicts(path, [expression["scopeName"] for expression in expressions], spec.get("scopes"))


def _validate_spec(spec: Object) -> Errors:
    yield from _validate_amounts("spec", spec, "hard")
    scopes = spec.get("scopes", [])
    for scope in scopes:
        yield from _validate_scope("spec.scopes", scope, spec, scopes)
    yield from _validate_conflicts("spec.scopes", scopes, scopes)
    if "scopeSelector" in spec:
        yield from _validate_selector(spec)


class QuotaStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        for section in ("hard", "used"):
            yield from _validate_amounts("status", new["status"], section)


class ResourceQuotaStrategy(Strategy):
    returns_deleted = True
    subresources = {"status": QuotaStatusRules()}

    def default(self, obj: Object) -> None:
        for amounts in (obj["spec"].get("hard"), *obj["status"].values()):
            defaults.round_up(amounts)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])
        if set(new["spec"].get("scopes", ())) != set(old["spec"].get("scopes", ())):
            yield field.invalid("spec.scopes", new["spec"].get("scopes"), field.IMMUTABLE)

    def cells(self, obj: Object, now: float) -> list[Any]:
        hard, used = (obj["status"].get(section, {}) for section in ("hard", "used"))
        columns: tuple[list[str], list[str]] = ([], [])
        for name in sorted(hard):
            columns[name.startswith("limits.")].append(f"{name}: {used.get(name, '0')}/{hard[name]}")
        return [meta.name(obj), *map(", ".join, columns), age(obj, now)]


STRATEGY = ResourceQuotaStrategy()
