"""What the plugins share."""

import math
from collections.abc import Iterable, Iterator
from typing import ClassVar

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.decoding import LabelSelector, Strict
from fakecp.controllers.descheduler.default_evictor import PREFER_NO_EVICTION
from fakecp.controllers.descheduler.handle import Handle
from fakecp.domain import pods

QOS_ORDER = ("BestEffort", "Burstable", "Guaranteed")


class PluginError(Exception):
    """The plugin cannot run in this cycle. The others go on."""


class Plugin(Strict):
    point: ClassVar[str] = "deschedule"

    def problems(self) -> Iterator[str]:
        return iter(())

    async def run(self, handle: Handle) -> None:
        raise NotImplementedError


class IncludeExclude(Strict):
    include: list[str] = []
    exclude: list[str] = []

    def admits(self, *names: str) -> bool:
        included = not self.include or any(name in self.include for name in names)
        return included and not any(name in self.exclude for name in names)


class NamespacedPlugin(Plugin):
    namespaces: IncludeExclude = IncludeExclude()

    def problems(self) -> Iterator[str]:
        if self.namespaces.include and self.namespaces.exclude:
            yield "only one of Include/Exclude namespaces can be set"

    def in_scope(self, candidates: Iterable[Object]) -> list[Object]:
        return [pod for pod in candidates if self.namespaces.admits(meta.namespace(pod))]


class SelectingPlugin(NamespacedPlugin):
    label_selector: LabelSelector | None = None

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        for problem in self.label_selector.problems() if self.label_selector else ():
            yield f"failed to get label selectors from strategy's params: {problem}"

    def in_scope(self, candidates: Iterable[Object]) -> list[Object]:
        if self.label_selector is None:
            return super().in_scope(candidates)
        selector = self.label_selector.compiled()
        return [pod for pod in super().in_scope(candidates) if selector.matches(meta.labels(pod))]


def owner_kinds(pod: Object) -> list[str]:
    return [owner["kind"] for owner in meta.owners(pod)]


def priority(pod: Object) -> float:
    """An unset priority is below every value."""
    value: float = pod["spec"].get("priority", -math.inf)
    return value


def eviction_order(pod: Object) -> tuple[float, int, bool]:
    qos_class = pod["status"].get("qosClass") or pods.qos_class(pod)
    return priority(pod), QOS_ORDER.index(qos_class), PREFER_NO_EVICTION in meta.annotations(pod)
