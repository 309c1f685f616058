"""What containers use while they run: what the annotations say, or else half of their requests."""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from fakecp.api import meta, quantity
from fakecp.api.meta import Object
from fakecp.controllers.kubelet.script import Script
from fakecp.domain import pods


class Use(NamedTuple):
    cpu: int = 0
    memory: int = 0
    layer: int = 0
    """Bytes in the writable layer."""
    logs: int = 0
    inodes: int = 0
    pids: int = 0


_SOURCES = (
    ("cpu-usage", "cpu"),
    ("memory-usage", "memory"),
    ("ephemeral-storage-usage", "ephemeral-storage"),
    ("log-usage", ""),
    ("inode-usage", ""),
    ("pid-usage", ""),
)


def total(uses: Iterable[Use]) -> Use:
    listed = list(uses)
    return listed[0] if len(listed) == 1 else Use(*map(sum, zip(*listed, strict=True)))


def by_container(pod: Object, script: Script) -> Mapping[str, Use]:
    requests = {each["name"]: pods.declared(each, "requests") for _, each in pods.containers(pod)}
    if not script.values and "resources" not in pod["spec"]:
        return _unsteered(tuple((name, tuple(own.items())) for name, own in requests.items()))
    columns = [_amounts(pod, script, requests, *source) for source in _SOURCES]
    uses = {name: Use(*(column[name] for column in columns)) for name in requests}
    for volume in filter(_is_in_memory, pod["spec"].get("volumes", ()) if script.values else ()):
        if (used := of_volume(volume, script)) and (name := _writer(pod, volume)):
            uses[name] = uses[name]._replace(memory=uses[name].memory + used)
    return uses


@functools.lru_cache(maxsize=256)
def _unsteered(requests: tuple[tuple[str, tuple[tuple[str, int], ...]], ...]) -> Mapping[str, Use]:
    """Replicas get the very same mapping."""
    return {name: Use(*(_usual(dict(own), *source) for source in _SOURCES)) for name, own in requests}


def _usual(requests: dict[str, int], annotation: str, resource: str) -> int:
    return 1 if annotation == "pid-usage" else requests.get(resource, 0) // 2


def of_volume(volume: Object, script: Script) -> int | None:
    """One in memory is a file system of its size limit, so it cannot hold more."""
    used: int | None = script.get("volume-usage", volume["name"])
    size = quantity.parse(volume["emptyDir"].get("sizeLimit", "0")).value if _is_in_memory(volume) else 0
    return min(used, size) if used and size else used


def _is_in_memory(volume: Object) -> bool:
    return bool(meta.dig(volume, "emptyDir", "medium") == "Memory")


def _writer(pod: Object, volume: Object) -> str | None:
    """The kernel charges a page to whoever wrote it: here the first container that could have."""
    for container in (*pod["spec"]["containers"], *pod["spec"].get("initContainers", ())):
        if any(
            each["name"] == volume["name"] and not each.get("readOnly") for each in container.get("volumeMounts", ())
        ):
            return str(container["name"])
    return None


def _amounts(
    pod: Object, script: Script, requests: dict[str, dict[str, int]], annotation: str, resource: str
) -> dict[str, int]:
    amounts = {name: _usual(own, annotation, resource) for name, own in requests.items()}
    lasting = [*filter(pods.is_sidecar, pod["spec"].get("initContainers", ())), *pod["spec"]["containers"]]
    stated = {name: amount for name in requests if (amount := script.get(annotation, name)) is not None}
    weights = {c["name"]: requests[c["name"]].get(resource, 0) for c in lasting if c["name"] not in stated}
    if (whole := script.get(annotation)) is not None:
        amounts |= _split(max(whole - sum(stated.get(each["name"], 0) for each in lasting), 0), weights)
    elif pod_request := pods.declared(pod["spec"], "requests").get(resource):
        # Nobody asked for an OOM kill, so a share stops at the container's own limit.
        limits = {each["name"]: pods.declared(each, "limits").get(resource) for each in lasting}
        shares = _split(pod_request // 2, weights)
        amounts |= {name: min(share, limits[name] or share) for name, share in shares.items()}
    return amounts | stated


def _split(whole: int, weights: dict[str, int]) -> dict[str, int]:
    """By weight, or equally if there is none. The shares add up to the whole."""
    weights = weights if any(weights.values()) else dict.fromkeys(weights, 1)
    shares, left = {}, sum(weights.values())
    for name, weight in weights.items():
        shares[name] = whole * weight // left if weight else 0
        whole, left = whole - shares[name], left - weight
    return shares


class Meter:
    """CPU time, summed over changes of the rate."""

    __slots__ = ("_millicores", "_nanoseconds", "_since")

    def __init__(self) -> None:
        self._nanoseconds, self._millicores, self._since = 0, 0, 0.0

    def read(self, now: float) -> int:
        return self._nanoseconds + round((now - self._since) * self._millicores * 10**6)

    def set(self, millicores: int, now: float) -> None:
        self._nanoseconds, self._millicores, self._since = self.read(now), millicores, now

    def restart(self, now: float) -> None:
        self._nanoseconds, self._since = 0, now
