from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata, percentages
from fakecp.kinds.strategy import StatusRules, Strategy, age

_BOUNDS = ("minAvailable", "maxUnavailable")


class BudgetStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from checks.conditions("status", new["status"])
        counts = ("disruptionsAllowed", "currentHealthy", "desiredHealthy", "expectedPods")
        yield from checks.non_negative("status", new["status"], *counts)


class PodDisruptionBudgetStrategy(Strategy):
    generation_follows = ("spec",)
    unconditional_update = False
    subresources = {"status": BudgetStatusRules()}

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        bounds = [name for name in _BOUNDS if name in spec]
        if len(bounds) == 2:
            shown = go_values.internal("policy.v1.PodDisruptionBudgetSpec", spec)
            yield field.invalid("spec", shown, "minAvailable and maxUnavailable cannot be both set")
        for name in bounds:
            yield from percentages.validate(f"spec.{name}", spec[name])
            yield from percentages.at_most_all(f"spec.{name}", spec[name])
        yield from metadata.validate_selector("spec.selector", spec.get("selector"))
        yield from checks.one_of("spec", spec, "unhealthyPodEvictionPolicy", ("AlwaysAllow", "IfHealthyBudget"))

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        bounds = [str(obj["spec"].get(name, "N/A")) for name in _BOUNDS]
        return [meta.name(obj), *bounds, obj["status"]["disruptionsAllowed"], age(obj, now)]


STRATEGY = PodDisruptionBudgetStrategy()
