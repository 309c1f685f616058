from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class ComponentStatusStrategy(Strategy):
    deprecation = "v1 ComponentStatus is deprecated in v1.19+"

    def cells(self, obj: Object, now: float) -> list[Any]:
        (health,) = obj["conditions"]
        state = "Healthy" if health["status"] == "True" else "Unhealthy"
        return [meta.name(obj), state, health.get("message", ""), health.get("error", "")]


STRATEGY = ComponentStatusStrategy()
