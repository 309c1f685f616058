import functools
from typing import Any

from fakecp.api import meta, quantity
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds.strategy import Strategy


class PodMetricsStrategy(Strategy):
    def cells(self, obj: Object, now: float) -> list[Any]:
        total = functools.reduce(pods.add, (quantity.amounts(each["usage"]) for each in obj["containers"]))
        cpu, memory = quantity.of_milli(total["cpu"]), quantity.of_bytes(total["memory"])
        return [meta.name(obj), str(cpu), str(memory), obj["window"]]


STRATEGY = PodMetricsStrategy()
