"""What follows from a node's capacity and its kubelet's configuration. Nodes that are alike share one answer."""

import functools

from fakecp.api import quantity
from fakecp.controllers.kubelet import config, thresholds

ESSENTIAL_CAPACITY = {"cpu": "4", "memory": "16Gi", "pods": "110"}
DISK = "100Gi"
_HELD_BACK = {"memory": thresholds.MEMORY, "ephemeral-storage": "nodefs.available"}


def cpu_count(capacity: dict[str, str] | None) -> int:
    return max(quantity.parse((ESSENTIAL_CAPACITY | (capacity or {}))["cpu"]).value, 1)


class Machine:
    def __init__(self, given: tuple[tuple[str, str], ...], config_text: str | None, is_windows: bool) -> None:
        capacity = ESSENTIAL_CAPACITY | (dict(given) or {"ephemeral-storage": DISK})
        self.cpu_count = cpu_count(capacity)
        self.config, self.problems = config.read(config_text, self.cpu_count)
        self.capacity = capacity | ({"pods": str(self.config.max_pods)} if self.config.max_pods else {})
        self.amounts = quantity.amounts(self.capacity)
        self.thresholds = self.config.all_thresholds(windows=is_windows)
        self._hard_levels = self.config.hard_levels(windows=is_windows)
        self.allocatable = {resource: self._left_for_pods(resource) for resource in self.capacity}

    def _left_for_pods(self, resource: str) -> str:
        whole, held = self.amounts[resource], self.config.reserved(resource)
        if level := self._hard_levels.get(_HELD_BACK.get(resource, "")):
            held += thresholds.resolve(level, whole).value
        if resource == "memory":
            held += sum(size for name, size in self.amounts.items() if name.startswith("hugepages-"))
        if not held:
            return self.capacity[resource]
        left = max(whole - held, 0)
        notation = quantity.parse(self.capacity[resource]).notation
        amount = quantity.of_milli(left) if resource == "cpu" else quantity.Quantity(left * quantity.NANO, notation)
        return quantity.canonical(str(amount))


of = functools.lru_cache(maxsize=64)(Machine)
