"""Built-in resources that show the objects of another under other field names.

The module of the kind has `to_served(obj)` and `to_stored(obj)`, and neither changes its argument.
"""

import dataclasses
import importlib
from collections.abc import Sequence

from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS, EVENTS_V1, HORIZONTAL_POD_AUTOSCALERS, Resource
from fakecp.registry.served import Conversion
from fakecp.storage.record import Record


class View(Conversion):
    def __init__(self, stored: Resource, module: str) -> None:
        self.stored, self._module = stored, module

    async def to_served(self, records: Sequence[Record]) -> Sequence[Record]:
        convert = importlib.import_module(self._module).to_served
        return [Record.encode(convert(record.object), record.revision) for record in records]

    async def to_stored(self, obj: Object) -> Object:
        stored: Object = importlib.import_module(self._module).to_stored(obj)
        return stored

    async def adopt(self, obj: Object) -> Object:
        served: Object = importlib.import_module(self._module).to_served(obj)
        return served


VIEWS = {
    EVENTS_V1: View(EVENTS, "fakecp.kinds.events.event"),
    dataclasses.replace(HORIZONTAL_POD_AUTOSCALERS, version="v1"): View(
        HORIZONTAL_POD_AUTOSCALERS, "fakecp.kinds.autoscaling.horizontal_pod_autoscaler"
    ),
}
