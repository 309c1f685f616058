"""Stored as v2. The rules are written for that, and a v1 object is converted before it meets them."""

from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.autoscaling import rules, version_1
from fakecp.kinds.pod_spec.defaults import fill
from fakecp.kinds.strategy import StatusRules, Strategy, age

_CPU: Object = {
    "type": "Resource",
    "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}},
}
_DOUBLE = {"type": "Percent", "value": 100, "periodSeconds": 15}
_BEHAVIOR: dict[str, Object] = {
    "scaleUp": {
        "stabilizationWindowSeconds": 0,
        "selectPolicy": "Max",
        "policies": [{"type": "Pods", "value": 4, "periodSeconds": 15}, _DOUBLE],
    },
    "scaleDown": {"selectPolicy": "Max", "policies": [_DOUBLE]},
}


def to_served(obj: Object) -> Object:
    return version_1.from_version_2(obj)


def to_stored(obj: Object) -> Object:
    if obj["apiVersion"] != version_1.API_VERSION:
        return obj
    stored = version_1.to_version_2(obj)
    _default(stored)
    _drop_disabled(stored)
    return stored


def _default(obj: Object) -> None:
    spec = obj["spec"]
    version_1.drop_carriers(obj)
    spec.setdefault("metrics", [meta.clone(_CPU)])
    for direction, defaults in _BEHAVIOR.items() if "behavior" in spec else ():
        fill(spec["behavior"].setdefault(direction, {}), meta.clone(defaults))


def _drop_disabled(obj: Object) -> None:
    for scaling in obj["spec"].get("behavior", {}).values():
        scaling.pop("tolerance", None)


def _as_read_back(obj: Object) -> None:
    if obj["apiVersion"] == version_1.API_VERSION:
        obj.update(to_served(to_stored(obj)))


class AutoscalerStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        version_1.carry_over(old, new, "metrics", "behavior")
        _as_read_back(new)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from checks.non_negative("status", new["status"], "currentReplicas", "desiredReplicas")


class HorizontalPodAutoscalerStrategy(Strategy):
    carrier_prefix = version_1.PREFIX
    subresources = {"status": AutoscalerStatusRules()}

    def default(self, obj: Object) -> None:
        obj["spec"].setdefault("minReplicas", 1)
        if obj["apiVersion"] != version_1.API_VERSION:
            _default(obj)
            return
        # Upstream records who owns which annotation after a trip through its internal type.
        converted = version_1.to_version_2(obj)
        version_1.drop_carriers(converted)
        converted["spec"].setdefault("metrics", [meta.clone(_CPU)])
        obj.update(version_1.from_version_2(converted))

    def prepare_create(self, obj: Object) -> None:
        version_1.carry_over({"metadata": {}}, obj, "conditions", "current-metrics")
        _drop_disabled(obj)
        _as_read_back(obj)

    def prepare_update(self, new: Object, old: Object) -> None:
        version_1.carry_over(old, new, "conditions", "current-metrics")
        _drop_disabled(new)
        _as_read_back(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from rules.validate(to_stored(obj)["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from rules.validate(to_stored(new)["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        stored = to_stored(obj)
        spec, status = stored["spec"], stored["status"]
        current = dict(enumerate(status["currentMetrics"] or ()))
        targets = [_target(metric, current.get(index, {})) for index, metric in enumerate(spec["metrics"])]
        more = f" + {len(targets) - 2} more..." if len(targets) > 2 else ""
        return [
            meta.name(obj),
            f"{spec['scaleTargetRef']['kind']}/{spec['scaleTargetRef']['name']}",
            ", ".join(targets[:2]) + more,
            str(spec["minReplicas"]),
            spec["maxReplicas"],
            status.get("currentReplicas", 0),
            age(obj, now),
        ]


def _target(metric: Object, status: Object) -> str:
    key = rules.SOURCES[metric["type"]]
    target, current = metric[key]["target"], meta.dig(status, key, "current") or {}
    name = f"{metric[key]['name']}: " if "name" in metric[key] else ""
    if "averageValue" in target:
        average = " (avg)" if key in ("external", "object") else ""
        return f"{name}{current.get('averageValue', '<unknown>')}/{target['averageValue']}{average}"
    if not name:
        return f"{current.get('value', '<unknown>')}/{target.get('value', '<nil>')}"
    used = f"{current['averageUtilization']}%" if "averageUtilization" in current else "<unknown>"
    return f"{name}{used}/{target['averageUtilization']}%"


STRATEGY = HorizontalPodAutoscalerStrategy()
