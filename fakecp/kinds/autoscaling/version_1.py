"""An autoscaler in v1, which has fields for a CPU target only and carries the rest of v2 in annotations."""

import json
from typing import Any

from fakecp.api import field, meta
from fakecp.api.meta import Object
from fakecp.kinds import go_values
from fakecp.schema import builtin, decode

API_VERSION = "autoscaling/v1"
PREFIX = "autoscaling.alpha.kubernetes.io/"
_CARRIERS = ("metrics", "current-metrics", "conditions", "behavior")
_TYPE = "autoscaling.v2.HorizontalPodAutoscaler"
_NAME, _SELECTOR, _OBJECT = ("metric", "name"), ("metric", "selector"), ("describedObject",)
_UTILIZATION, _AVERAGE, _VALUE = (("", name) for name in ("averageUtilization", "averageValue", "value"))
# Each field of a source in v1, with its place in v2. `*` and an empty step stand for `target` or `current`.
_RESOURCE = {"name": ("name",), "*AverageUtilization": _UTILIZATION, "*AverageValue": _AVERAGE}
_SOURCES: dict[str, dict[str, tuple[str, ...]]] = {
    "object": {
        "target": _OBJECT,
        "metricName": _NAME,
        "*Value": _VALUE,
        "selector": _SELECTOR,
        "averageValue": _AVERAGE,
    },
    "pods": {"metricName": _NAME, "*AverageValue": _AVERAGE, "selector": _SELECTOR},
    "resource": _RESOURCE,
    "containerResource": _RESOURCE | {"container": ("container",)},
    "external": {"metricName": _NAME, "metricSelector": _SELECTOR, "*Value": _VALUE, "*AverageValue": _AVERAGE},
}
_ALWAYS_SENT = {
    "target": {("object", "*Value"), ("pods", "*AverageValue")},
    "current": {("object", "*Value"), ("external", "*Value")}
    | {(kind, "*AverageValue") for kind in ("pods", "resource", "containerResource")},
}


def drop_carriers(obj: Object) -> None:
    carry_over({"metadata": {}}, obj, *_CARRIERS)


def carry_over(source: Object, target: Object, *carriers: str) -> None:
    annotations = dict(meta.annotations(target))
    meta.carry_over(meta.annotations(source), annotations, *(PREFIX + name for name in carriers))
    meta.put(target["metadata"], "annotations", annotations)


def from_version_2(obj: Object) -> Object:
    ordered: Object = go_values.tagged(_TYPE, {"spec": obj["spec"], "status": obj["status"]})
    spec, status = ordered["spec"], ordered["status"]
    metrics, current = spec.pop("metrics", []), status.pop("currentMetrics") or []
    behavior = spec.pop("behavior", None)
    carried = {
        "metrics": [_to_old(metric, "target") for metric in metrics if _cpu_percent(metric, "target") is None],
        "current-metrics": [_to_old(metric, "current") for metric in current],
        "conditions": status.pop("conditions", None),
        "behavior": behavior and go_values.internal(f"{_TYPE}Behavior", behavior),
    }
    status.setdefault("currentReplicas", 0)
    for holder, side, listed in ((spec, "target", metrics[::-1]), (status, "current", current)):
        for percent in (percent for metric in listed if (percent := _cpu_percent(metric, side)) is not None):
            holder[f"{side}CPUUtilizationPercentage"] = percent
    annotations = meta.annotations(obj) | {PREFIX + key: field.render(value) for key, value in carried.items() if value}
    return meta.with_metadata(obj, annotations=annotations or None) | ordered | {"apiVersion": API_VERSION}


def to_version_2(obj: Object) -> Object:
    spec, status = dict(obj["spec"]), dict(obj["status"])
    target, current = (
        spec.pop("targetCPUUtilizationPercentage", None),
        status.pop("currentCPUUtilizationPercentage", None),
    )
    metrics = _carried(obj, "metrics", "spec", "metrics") or []
    if target is not None:
        goal = {"type": "Utilization", "averageUtilization": target}
        metrics.append({"type": "Resource", "resource": {"name": "cpu", "target": goal}})
    meta.put(spec, "metrics", metrics)
    meta.put(spec, "behavior", _carried(obj, "behavior", "spec", "behavior"))
    usage = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": current}}}
    measured = _carried(obj, "current-metrics", "status", "currentMetrics")
    status["currentMetrics"] = measured or (None if current is None else [usage])
    meta.put(status, "conditions", _carried(obj, "conditions", "status", "conditions"))
    meta.put(status, "currentReplicas", status["currentReplicas"])
    return obj | {"apiVersion": "autoscaling/v2", "metadata": dict(obj["metadata"]), "spec": spec, "status": status}


def _cpu_percent(metric: Object, side: str) -> Any:
    is_cpu = metric["type"] == "Resource" and meta.dig(metric, "resource", "name") == "cpu"
    return metric["resource"][side].get("averageUtilization") if is_cpu else None


def _to_old(metric: Object, side: str) -> Object:
    old = {"type": metric["type"]}
    for kind in (kind for kind in _SOURCES if kind in metric):
        old[kind] = {}
        for name, place in _SOURCES[kind].items():
            value = meta.dig(metric[kind], *(step or side for step in place))
            if value is not None or (kind, name) in _ALWAYS_SENT[side]:
                old[kind][name.replace("*", side)] = "0" if value is None else value
    return old


def _to_new(old: Object, side: str) -> Object:
    metric = {"type": old.get("type")}
    for kind in (kind for kind in _SOURCES if old.get(kind)):
        source: Object = {side: {}}
        for name, (*outer, last) in _SOURCES[kind].items():
            if (value := old[kind].get(name.replace("*", side))) is not None:
                (source.setdefault(outer[0] or side, {}) if outer else source)[last] = value
        if side == "target":
            types = {"averageUtilization": "Utilization", "averageValue": "AverageValue"}
            source[side]["type"] = next((title for key, title in types.items() if key in source[side]), "Value")
        metric[kind] = source
    return metric


def _lowered(value: Any) -> Any:
    if isinstance(value, list):
        return [_lowered(item) for item in value]
    return (
        {key[:1].lower() + key[1:]: _lowered(item) for key, item in value.items()} if isinstance(value, dict) else value
    )


def _carried(obj: Object, carrier: str, part: str, name: str) -> Any:
    """An annotation that cannot be read counts as absent."""
    if (text := meta.annotations(obj).get(PREFIX + carrier)) is None:
        return None
    try:
        value = json.loads(text)
        if carrier.endswith("metrics"):
            value = [_to_new(metric, "target" if part == "spec" else "current") for metric in value]
        value = _lowered(value) if carrier == "behavior" else value
        return decode.decode(builtin.struct(f"io.k8s.api.{_TYPE}"), {part: {name: value}})[0][part].get(name)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None
