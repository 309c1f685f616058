"""Sums of quantities that keep their notation, for where the result is shown: limit ranges and quotas."""

from collections.abc import Callable, Mapping

from fakecp.api import meta, pods, quantity
from fakecp.api.meta import Object
from fakecp.api.quantity import Quantity

ResourceList = dict[str, Quantity]
ZERO = Quantity(0)


def read(texts: Mapping[str, str] | None) -> ResourceList:
    return {name: quantity.parse(text) for name, text in (texts or {}).items()}


def write(amounts: ResourceList) -> dict[str, str]:
    return {name: str(amount) for name, amount in sorted(amounts.items())}


def declared(holder: Object, side: pods.Side) -> ResourceList:
    return read(meta.dig(holder, "resources", side))


def add(first: ResourceList, second: ResourceList) -> ResourceList:
    """A sum has the notation of its first term that is not zero."""
    total = dict(first)
    for name, amount in second.items():
        before = total.get(name, ZERO)
        total[name] = Quantity(before.nanos + amount.nanos, before.notation) if before.nanos else amount
    return total


def larger(first: ResourceList, second: ResourceList) -> ResourceList:
    return first | {name: new for name, new in second.items() if name not in first or new.nanos > first[name].nanos}


def of_pod(pod: Object, side: pods.Side, of: Callable[[Object, pods.Side], ResourceList] = declared) -> ResourceList:
    """As `pods.effective`, without the overhead. `of` gives what one container counts for."""
    total: ResourceList = {}
    sidecars: ResourceList = {}
    peak: ResourceList = {}
    for container in pod["spec"].get("containers") or ():
        total = add(total, of(container, side))
    for container in pod["spec"].get("initContainers") or ():
        own = of(container, side)
        if pods.is_sidecar(container):
            total, sidecars = add(total, own), add(sidecars, own)
        peak = larger(peak, sidecars if pods.is_sidecar(container) else add(own, sidecars))
    return larger(total, peak) | declared(pod["spec"], side)
