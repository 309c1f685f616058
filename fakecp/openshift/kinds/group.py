from typing import Any

from fakecp.api import meta, names
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class GroupStrategy(Strategy):
    name_rule = staticmethod(names.path_segment)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), ", ".join(obj["users"] or ())]


STRATEGY = GroupStrategy()
