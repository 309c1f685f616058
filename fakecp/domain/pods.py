"""Facts about a pod that admission, the scheduler, the kubelet and the descheduler must agree on."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeVar

import orjson

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object

Side = Literal["requests", "limits"]
Amount = TypeVar("Amount")
Combine = Callable[[dict[str, Amount], dict[str, Amount]], dict[str, Amount]]

SYSTEM_CRITICAL_PRIORITY = 2_000_000_000
MIRROR_ANNOTATION = "kubernetes.io/config.mirror"
SOURCE_ANNOTATION = "kubernetes.io/config.source"
QOS_RESOURCES = ("cpu", "memory")


def containers(pod: Object) -> Iterator[tuple[str, Object]]:
    """Init containers, then regular ones, each with its field path. Works on a pod template too."""
    for group in ("initContainers", "containers"):
        for index, container in enumerate(pod["spec"].get(group) or ()):
            yield f"spec.{group}[{index}]", container


def is_sidecar(init_container: Object) -> bool:
    return init_container.get("restartPolicy") == "Always"


def node_name(pod: Object) -> str:
    name: str = pod["spec"].get("nodeName", "")
    return name


def phase(pod: Object) -> str:
    current: str = pod["status"].get("phase", "")
    return current


def priority(pod: Object) -> int:
    return pod["spec"].get("priority") or 0


def is_finished(pod: Object) -> bool:
    return phase(pod) in ("Succeeded", "Failed")


def is_active(pod: Object) -> bool:
    return not is_finished(pod) and not meta.is_deleting(pod)


def is_ready(pod: Object) -> bool:
    return conditions.is_true(pod, "Ready")


def is_static(pod: Object) -> bool:
    return meta.annotations(pod).get(SOURCE_ANNOTATION, "api") != "api"


def is_mirror(pod: Object) -> bool:
    return MIRROR_ANNOTATION in meta.annotations(pod)


def is_critical(pod: Object) -> bool:
    return is_static(pod) or is_mirror(pod) or priority(pod) >= SYSTEM_CRITICAL_PRIORITY


def port_number(pod: Object, port: int | str | None) -> int | None:
    """Of a port as a Service or a probe gives it: by number, or by the name that a container has for it."""
    if not isinstance(port, str):
        return port
    listed = (each for _, container in containers(pod) for each in container.get("ports", ()))
    return next((each["containerPort"] for each in listed if each.get("name") == port), None)


def declared(holder: Object, side: Side) -> dict[str, int]:
    """What a container, or a pod's spec, states itself. CPU is in millicores."""
    return quantity.amounts((holder.get("resources") or {}).get(side))


def at_once(
    spec: Object, of: Callable[[Object], dict[str, Amount]], plus: Combine[Amount], larger: Combine[Amount]
) -> dict[str, Amount]:
    """The most that the containers need at once: init containers run in turn, beside the sidecars before them.

    Whoever adds up a pod does it here, in integers or in quantities that keep their notation.
    """
    steady: dict[str, Amount] = {}
    sidecars = peak = steady
    for container in spec.get("containers") or ():
        steady = plus(steady, of(container))
    for container in spec.get("initContainers") or ():
        own = of(container)
        if is_sidecar(container):
            steady, sidecars = plus(steady, own), plus(sidecars, own)
        else:
            peak = larger(peak, plus(own, sidecars))
    return larger(steady, peak) if peak else steady


def container_total(pod: Object, side: Side) -> dict[str, int]:
    return at_once(pod["spec"], lambda container: declared(container, side), add, larger)


def effective(pod: Object, side: Side = "requests") -> dict[str, int]:
    """A pod's requests or limits, with pod-level resources and overhead."""
    total = container_total(pod, side) | declared(pod["spec"], side)
    overhead = quantity.amounts(pod["spec"].get("overhead"))
    return add(total, {name: extra for name, extra in overhead.items() if side == "requests" or total.get(name)})


def room_taken(pod: Object) -> Mapping[str, int]:
    """Its requests, and one of its node's `pods`. Replicas get the very same mapping."""
    spec = pod["spec"]
    sized = {
        group: [{name: each[name] for name in ("resources", "restartPolicy") if name in each} for each in spec[group]]
        for group in ("containers", "initContainers")
        if spec.get(group)
    }
    return _room_taken(orjson.dumps(sized | {name: spec[name] for name in ("resources", "overhead") if name in spec}))


@functools.lru_cache(maxsize=256)
def _room_taken(spec: bytes) -> Mapping[str, int]:
    return {"pods": 1} | effective({"spec": orjson.loads(spec)})


def qos_class(pod: Object) -> str:
    holders = [pod["spec"]] if "resources" in pod["spec"] else [container for _, container in containers(pod)]
    requests: dict[str, int] = {}
    limits: dict[str, int] = {}
    every_limit_set = True
    for holder in holders:
        own_limits = _qos_amounts(holder, "limits")
        requests, limits = add(requests, _qos_amounts(holder, "requests")), add(limits, own_limits)
        every_limit_set &= len(own_limits) == len(QOS_RESOURCES)
    if not requests and not limits:
        return "BestEffort"
    return "Guaranteed" if every_limit_set and requests == limits else "Burstable"


def add(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return first | {name: first.get(name, 0) + amount for name, amount in second.items()}


def larger(first: dict[str, int], second: dict[str, int]) -> dict[str, int]:
    return first | {name: max(first.get(name, 0), amount) for name, amount in second.items()}


def _qos_amounts(holder: Object, side: Side) -> dict[str, int]:
    return {name: amount for name, amount in declared(holder, side).items() if name in QOS_RESOURCES and amount > 0}
