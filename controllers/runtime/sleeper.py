"""Stands in for a controller until there is something for it to do. Most clusters never need most controllers."""

from collections.abc import Iterable

from fakecp.sdk import modules
from fakecp.sdk.controller import Context, Controller, ControllerEntry, Factory, Queue, Watch


class Sleeper(Controller[str]):
    def __init__(self, entry: ControllerEntry, context: Context) -> None:
        super().__init__(context)
        self._entry = entry
        self._awake: Queue | None = None

    def watches(self) -> Iterable[Watch[str]]:
        return [Watch(each, lambda old, new: () if self._awake else ["wake"]) for each in self._entry.subjects]

    async def reconcile(self, key: str) -> None:
        if self._awake is None:
            factory: Factory = modules.resolve(self._entry.factory)
            self._awake = self.context.manager.host(self._entry.name, factory, self.client, self._entry.component)
            self.context.worker.own(self._awake)
