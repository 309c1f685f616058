"""Which pod goes under memory pressure, and what it is told."""

from collections.abc import Iterable

from fakecp.api import pods, quantity
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import usage

HARD_THRESHOLD = "100Mi"
TRANSITION_SECONDS = 300


def victim(running: Iterable[Object]) -> Object | None:
    def rank(pod: Object) -> tuple[bool, int, int]:
        excess = usage.memory(pod) - pods.effective(pod).get("memory", 0)
        return excess <= 0, pods.priority(pod), -excess

    return min((pod for pod in running if not pods.is_critical(pod)), key=rank, default=None)


def message(pod: Object, available: int) -> str:
    text = "The node was low on resource: memory. "
    text += f"Threshold quantity: {HARD_THRESHOLD}, available: {quantity.of_bytes(available)}. "
    used = usage.memory_by_container(pod)
    for container in pod["spec"]["containers"]:
        name, request = container["name"], container["resources"].get("requests", {}).get("memory", "0")
        if used[name] > quantity.parse(request).value:
            text += f"Container {name} was using {quantity.of_bytes(used[name])}, request is {request}, "
            text += "has larger consumption of memory. "
    return text
