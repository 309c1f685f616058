from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, age


class PriorityClassStrategy(Strategy):
    def default(self, obj: Object) -> None:
        obj.setdefault("preemptionPolicy", "PreemptLowerPriority")

    def prepare_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["value"], obj.get("globalDefault", False), age(obj, now), obj["preemptionPolicy"]]


STRATEGY = PriorityClassStrategy()
