from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class ProjectStrategy(Strategy):
    """A project is a view of a namespace, whose rules apply."""

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), meta.annotations(obj).get("openshift.io/display-name", ""), obj["status"]["phase"]]


STRATEGY = ProjectStrategy()
