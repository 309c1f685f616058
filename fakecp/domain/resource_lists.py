"""Sums of quantities that keep their notation, for where the result is shown: limit ranges and quotas."""

from collections.abc import Callable, Mapping

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object
from fakecp.api.quantity import Quantity
from fakecp.domain import pods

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
    return pods.at_once(pod["spec"], lambda each: of(each, side), add, larger) | declared(pod["spec"], side)


def held_by(pod: Object, side: pods.Side) -> ResourceList:
    """With the overhead. During a resize the larger of old and new counts, unless the new is infeasible."""
    status = pod["status"]
    statuses = {s["name"]: s for group in ("containerStatuses", "initContainerStatuses") for s in status.get(group, ())}
    pending = conditions.named(pod, "PodResizePending")

    def during_resize(container: Object, side: pods.Side) -> ResourceList:
        asked, reported = declared(container, side), statuses.get(container["name"], {})
        if "resources" not in reported:
            return asked
        held = declared(reported, side)
        if side == "requests":
            held = larger(held, read(reported.get("allocatedResources")))
        return held if pending.get("reason") == "Infeasible" else larger(asked, held)

    total, overhead = of_pod(pod, side, during_resize), read(pod["spec"].get("overhead"))
    if side == "limits":
        overhead = {name: extra for name, extra in overhead.items() if total.get(name, ZERO).nanos}
    return add(total, overhead)
