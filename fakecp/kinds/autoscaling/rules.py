"""Validation of an autoscaler's spec, in its v2 form."""

from fakecp.api import field, names, quantity
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.pod_spec import resources
from fakecp.schema import releases

SOURCES = {
    "Object": "object",
    "External": "external",
    "Pods": "pods",
    "Resource": "resource",
    "ContainerResource": "containerResource",
}
_TARGET_TYPES = ("Utilization", "Value", "AverageValue")
_TYPE_ADVICE = "must be either Utilization, Value, or AverageValue"


def validate(spec: Object) -> Errors:
    if spec["minReplicas"] < 1:
        yield field.invalid("spec.minReplicas", spec["minReplicas"], "must be greater than or equal to 1")
    if spec["maxReplicas"] < 1:
        yield field.invalid("spec.maxReplicas", spec["maxReplicas"], "must be greater than 0")
    if spec["maxReplicas"] < spec["minReplicas"]:
        yield field.invalid("spec.maxReplicas", spec["maxReplicas"], "must be greater than or equal to `minReplicas`")
    target = spec["scaleTargetRef"]
    yield from _validate_reference("spec.scaleTargetRef", target, needs_group=target["kind"] != "ReplicationController")
    for at, metric in checks.each("spec", spec, "metrics"):
        yield from _validate_metric(at, metric)
    if spec["minReplicas"] == 0 and not any(metric["type"] in ("Object", "External") for metric in spec["metrics"]):
        detail = "must specify at least one Object or External metric to support scaling to zero replicas"
        yield field.forbidden("spec.metrics", detail)
    for direction in ("scaleUp", "scaleDown") if "behavior" in spec else ():
        yield from _validate_scaling(f"spec.behavior.{direction}", spec["behavior"][direction])


def _validate_reference(path: str, reference: Object, *, needs_group: bool = False) -> Errors:
    for name in ("kind", "name"):
        yield from checks.required_syntax(path, reference, name, names.path_segment)
    if releases.has("an autoscaler's target needs no group"):
        return
    version = reference.get("apiVersion", "")
    if version.count("/") > 1:
        yield field.invalid(f"{path}.apiVersion", version, f"unexpected GroupVersion string: {version}")
    elif needs_group and not version.rpartition("/")[0]:
        yield field.invalid(f"{path}.apiVersion", version, "apiVersion must specify API group")


def _validate_metric(path: str, metric: Object) -> Errors:
    yield from checks.present(path, metric, "type", detail="must specify a metric source type")
    yield from checks.one_of(path, metric, "type", sorted(SOURCES))
    given, expected = [key for key in SOURCES.values() if key in metric], SOURCES.get(metric["type"])
    if given:
        yield from _validate_source(f"{path}.{given[0]}", given[0], metric[given[0]])
    if expected is None:
        yield field.not_supported(f"{path}.type", metric["type"], sorted(SOURCES))
    elif expected not in metric:
        yield field.required(f"{path}.{expected}", "must populate information for the given metric source")
    for key in (key for key in given if key != expected and len(given) > 1):
        yield field.forbidden(f"{path}.{key}", "must populate the given metric source only")


def _validate_source(path: str, kind: str, source: Object) -> Errors:
    if kind == "object":
        yield from _validate_reference(f"{path}.describedObject", source["describedObject"])
    if "metric" in source:
        yield from checks.present(f"{path}.metric", source["metric"], "name", detail="must specify a metric name")
        yield from checks.syntax(f"{path}.metric", source["metric"], "name", names.path_segment)
    else:
        yield from checks.present(path, source, "name", detail="must specify a resource name")
    if kind == "containerResource":
        if source["name"]:
            yield from resources.validate_container_name(f"{path}.name", source["name"])
        yield from checks.present(path, source, "container", detail="must specify a container")
        if source["container"]:
            yield from checks.syntax(path, source, "container", names.dns_label)
    yield from _validate_target(f"{path}.target", source["target"])
    yield from _validate_choice(f"{path}.target", kind, source["target"])


def _validate_target(path: str, target: Object) -> Errors:
    yield from checks.present(path, target, "type", detail="must specify a metric target type")
    if target["type"] not in _TARGET_TYPES:
        yield field.invalid(f"{path}.type", target["type"], _TYPE_ADVICE)
    for name in ("value", "averageValue"):
        if name in target and quantity.parse(target[name]).nanos <= 0:
            yield field.invalid(f"{path}.{name}", target[name], "must be positive")
    if target.get("averageUtilization", 1) < 1:
        yield field.invalid(f"{path}.averageUtilization", target["averageUtilization"], "must be greater than 0")


def _validate_choice(path: str, kind: str, target: Object) -> Errors:
    average, other = (
        "averageValue" in target,
        ("value" if kind in ("object", "external") else "averageUtilization") in target,
    )
    if kind == "pods":
        if not average:
            yield field.required(f"{path}.averageValue", "must specify a positive target averageValue")
    elif kind == "object":
        if not average and not other:
            yield field.required(f"{path}.averageValue", "must set either a target value or averageValue")
    elif kind == "external":
        choice = "a target value for metric {} a per-pod target"
        if not average and not other:
            yield field.required(f"{path}.averageValue", f"must set either {choice.format('or')}")
        elif average and other:
            yield field.forbidden(f"{path}.value", f"may not set both {choice.format('and')}")
    elif not average and not other:
        yield field.required(f"{path}.averageUtilization", "must set either a target raw value or a target utilization")
    elif average and other:
        yield field.forbidden(f"{path}.averageValue", "may not set both a target raw value and a target utilization")


def _validate_scaling(path: str, rules: Object) -> Errors:
    at, window = f"{path}.stabilizationWindowSeconds", rules.get("stabilizationWindowSeconds", 0)
    if not 0 <= window <= 3600:
        bound = "greater than or equal to zero" if window < 0 else "less than or equal to 3600"
        yield field.invalid(at, window, f"must be {bound}")
    yield from checks.one_of(path, rules, "selectPolicy", ("Disabled", "Max", "Min"))
    if not rules.get("policies"):
        yield field.required(f"{path}.policies", "must specify at least one Policy")
    for at, policy in checks.each(path, rules, "policies"):
        yield from checks.one_of(at, policy, "type", ("Percent", "Pods"))
        for name in (name for name in ("value", "periodSeconds") if policy[name] <= 0):
            yield field.invalid(f"{at}.{name}", policy[name], "must be greater than zero")
        if policy["periodSeconds"] > 1800:
            yield field.invalid(f"{at}.periodSeconds", policy["periodSeconds"], "must be less than or equal to 1800")
