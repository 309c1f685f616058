import re
from collections.abc import Iterator
from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata, percentages
from fakecp.kinds.apps import workload
from fakecp.kinds.pod_spec import defaults, validation
from fakecp.kinds.strategy import age
from fakecp.schema import equality
from fakecp.schema.decode import DecodeError

TEMPLATE_GENERATION = "deprecated.daemonset.template.generation"
_COLUMNS = "desiredNumberScheduled currentNumberScheduled numberReady updatedNumberScheduled numberAvailable"


class DaemonSetStatusRules(workload.CountRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        _set_template_generation(new, _template_generation(old))


class DaemonSetStrategy(workload.TemplateStrategy):
    carrier_prefix = TEMPLATE_GENERATION
    name_reaches_pods = False
    subresources = {
        "status": DaemonSetStatusRules(
            "currentNumberScheduled numberMisscheduled desiredNumberScheduled numberReady observedGeneration "
            "updatedNumberScheduled numberAvailable numberUnavailable collisionCount"
        )
    }

    def default(self, obj: Object) -> None:
        super().default(obj)
        _set_template_generation(obj, _template_generation(obj))
        obj["spec"].setdefault("revisionHistoryLimit", 10)
        strategy = obj["spec"]["updateStrategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate" or "rollingUpdate" in strategy:
            unavailable = 1 if strategy["type"] == "RollingUpdate" else 0
            defaults.fill(strategy.setdefault("rollingUpdate", {}), {"maxUnavailable": unavailable, "maxSurge": 0})

    def prepare_create(self, obj: Object) -> None:
        super().prepare_create(obj)
        _set_template_generation(obj, max(_template_generation(obj), 1))

    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        changed = not equality.same("core.v1.PodTemplateSpec", new["spec"]["template"], old["spec"]["template"])
        _set_template_generation(new, _template_generation(old) + changed)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from workload.validate_same_selector(new, old)
        yield from _validate_spec(new["spec"])

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        if _template_generation(new) != _template_generation(old):
            yield from self.spec_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        counts = [obj["status"].get(name, 0) for name in _COLUMNS.split()]
        nodes = workload.labels_cell(obj["spec"]["template"]["spec"].get("nodeSelector"))
        return [meta.name(obj), *counts, nodes, age(obj, now), *workload.template_cells(obj["spec"])]


def _template_generation(obj: Object) -> int:
    """A field of upstream's internal type, so every decoded object has the annotation, and it is a number."""
    text = meta.annotations(obj).get(TEMPLATE_GENERATION, "0")
    is_number = re.fullmatch("[+-]?[0-9]+", text)
    if not is_number or len(text) > 20 or not -(2**63) <= int(text) < 2**63:
        problem = "value out of range" if is_number else "invalid syntax"
        raise DecodeError(f"strconv.ParseInt: parsing {field.quote(text)}: {problem}")
    return int(text)


def _set_template_generation(obj: Object, generation: int) -> None:
    obj["metadata"]["annotations"] = meta.annotations(obj) | {TEMPLATE_GENERATION: str(generation)}


def _validate_spec(spec: Object) -> Errors:
    selector = spec["selector"]
    yield from metadata.validate_selector("spec.selector", selector)
    if workload.is_well_formed(selector):
        yield from workload.validate_selected("spec.template", selector, spec["template"])
    if selector == {}:
        yield field.invalid("spec.selector", {}, "empty selector is invalid for daemonset")
    yield from validation.validate_template("spec.template", spec["template"])
    yield from workload.validate_lasting(spec["template"]["spec"], "DaemonSet")
    yield from checks.non_negative("spec", spec, "minReadySeconds")
    strategy = spec["updateStrategy"]
    if strategy["type"] == "RollingUpdate":
        yield from _validate_rolling("spec.updateStrategy.rollingUpdate", strategy["rollingUpdate"])
    elif strategy["type"] != "OnDelete":
        shown = go_values.internal("apps.v1.DaemonSetUpdateStrategy", strategy)
        yield field.not_supported("spec.updateStrategy", shown, ("RollingUpdate", "OnDelete"))
    yield from checks.non_negative("spec", spec, "revisionHistoryLimit")


def _validate_rolling(path: str, rolling: Object) -> Errors:
    for check in (percentages.validate, percentages.at_most_all):
        for name in ("maxUnavailable", "maxSurge"):
            yield from check(f"{path}.{name}", rolling[name])
    unavailable, surge = percentages.figure(rolling["maxUnavailable"]), percentages.figure(rolling["maxSurge"])
    if unavailable and surge:
        yield field.invalid(f"{path}.maxSurge", rolling["maxSurge"], "may not be set when maxUnavailable is non-zero")
    elif not unavailable and not surge:
        yield field.required(f"{path}.maxUnavailable", "cannot be 0 when maxSurge is 0")


STRATEGY = DaemonSetStrategy()
