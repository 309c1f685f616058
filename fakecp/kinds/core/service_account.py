from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, age


class ServiceAccountStrategy(Strategy):
    returns_deleted = True

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj.get("secrets", ())), age(obj, now)]


STRATEGY = ServiceAccountStrategy()
