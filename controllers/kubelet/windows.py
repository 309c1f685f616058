"""The WindowsContainerResources that a Windows kubelet hands its runtime. 0 means not specified."""

from fakecp.api.meta import Object
from fakecp.controllers.kubelet.config import Config
from fakecp.domain import pods

FULL = 10_000
"""The largest weight, and 100 percent."""
MIN_SHARES = {"process": 5000, "hyperv": 10}


def of_container(container: Object, config: Config, cpu_count: int) -> Object:
    limits, request = pods.declared(container, "limits"), pods.declared(container, "requests").get("cpu", 0)
    limit, hyperv = limits.get("cpu", 0), config.windows_isolation == "hyperv"
    controls = {"cpu_count": 0, "cpu_shares": 0, "cpu_maximum": limit and _clamp(10 * limit // cpu_count)}
    if config.windows_resource_mapping == "proposal":
        # As the proposal wrote it: a whole number of CPUs gets one too many.
        count = controls["cpu_count"] = limit and (limit + 1000) // 1000
        floor, weighed = MIN_SHARES[config.windows_isolation], limit or request
        controls["cpu_shares"] = weighed and _clamp(weighed * (FULL - floor) // cpu_count // 1000, floor)
        # Multiplied first: in the proposal's own order, integers make this 0 for any limit below the whole machine.
        controls["cpu_maximum"] = limit and _clamp(limit * FULL // (count if hyperv else cpu_count) // 1000)
    given = [name for name, value in controls.items() if value]
    return controls | {"memory_limit_in_bytes": limits.get("memory", 0), "in_effect": given if hyperv else given[:1]}


def _clamp(value: int, floor: int = 1) -> int:
    return min(max(value, floor), FULL)
