from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class NodeMetricsStrategy(Strategy):
    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["usage"]["cpu"], obj["usage"]["memory"], obj["window"]]


STRATEGY = NodeMetricsStrategy()
