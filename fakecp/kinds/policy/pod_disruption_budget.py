from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, age


class PodDisruptionBudgetStrategy(Strategy):
    generation_follows = ("spec",)
    unconditional_update = False

    def cells(self, obj: Object, now: float) -> list[Any]:
        bounds = [str(obj["spec"].get(name, "N/A")) for name in ("minAvailable", "maxUnavailable")]
        return [meta.name(obj), *bounds, obj["status"]["disruptionsAllowed"], age(obj, now)]


STRATEGY = PodDisruptionBudgetStrategy()
