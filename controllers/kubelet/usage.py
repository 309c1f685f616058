"""What a pod uses, as its annotations say."""

import contextlib

from fakecp.api import meta, pods, quantity
from fakecp.api.meta import Object

MEMORY_USAGE = "fakecp.test/memory-usage"


def memory(pod: Object) -> int:
    with contextlib.suppress(KeyError, ValueError):
        return quantity.parse(meta.annotations(pod)[MEMORY_USAGE]).value
    return pods.effective(pod).get("memory", 0) // 2


def memory_by_container(pod: Object) -> dict[str, int]:
    """Split by request, or equally without requests."""
    weights = {c["name"]: pods.declared(c, "requests").get("memory", 0) for c in pod["spec"]["containers"]}
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)
    return {name: memory(pod) * weight // sum(weights.values()) for name, weight in weights.items()}
