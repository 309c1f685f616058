"""How full nodes are: by the requests of their pods, or by what metrics.k8s.io reports."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from fakecp.api import meta, quantity
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import NODE_METRICS, POD_METRICS
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins.plugin import PluginError

Amounts = dict[str, int]
Percentages = dict[str, float]

ALWAYS_TRACKED = ("cpu", "memory", "pods")


@dataclass
class Load:
    node: Object
    used: Amounts
    """Of each tracked resource."""
    capacity: Amounts
    ceiling: Amounts = field(default_factory=dict)

    @property
    def is_cordoned(self) -> bool:
        return bool(self.node["spec"].get("unschedulable"))

    @property
    def size(self) -> int:
        return sum(self.used.values())

    def percent(self, resource: str) -> float:
        capacity = self.capacity.get(resource)
        return self.used[resource] / capacity * 100 if capacity else 0.0

    def is_within(self, limits: Percentages) -> bool:
        return all(self.percent(resource) <= limit for resource, limit in limits.items())

    def set_ceiling(self, limits: Percentages) -> None:
        whole = {resource: self.capacity.get(resource, 0) for resource in self.used}
        self.ceiling = whole | {name: int(limit * 0.01 * whole[name]) for name, limit in limits.items()}

    def above(self, targets: Percentages) -> str:
        """For the journal, as is `below`."""
        over = [name for name in targets if self.used[name] > self.ceiling[name]]
        return f"its node is overutilized ({self._against(targets, over, 'target')}) and others are underutilized"

    def below(self, thresholds: Percentages) -> str:
        return f"its node is underutilized ({self._against(thresholds, thresholds, 'threshold')}) and others have room"

    def _against(self, limits: Percentages, names: Collection[str], word: str) -> str:
        return "; ".join(f"{name} at {self.percent(name):.0f}%, {word} {limits[name]:.0f}%" for name in names)

    def described(self) -> dict[str, object]:
        """For the log."""
        spell = {"cpu": quantity.of_milli, "memory": quantity.of_bytes}
        usage = {name: str(spell.get(name, quantity.of_units)(amount)) for name, amount in sorted(self.used.items())}
        percentages = {name: round(self.percent(name)) for name in usage}
        return {"node": meta.name(self.node), "usage": usage, "usagePercentage": percentages}


@dataclass(frozen=True)
class Usage:
    loads: list[Load]
    of_pod: Callable[[Object], Amounts | None]


def requested(handle: Handle, configured: Collection[str]) -> Usage:
    cluster = handle.cluster
    return Usage([_load(handle, node, cluster.requested(node), configured) for node in cluster.nodes], cluster.requests)


async def measured(handle: Handle, configured: Collection[str]) -> Usage:
    client, loads = handle.evictor.context.client, []
    try:
        nodes = {
            meta.name(sample): quantity.amounts(sample["usage"]) for sample in await client.fetch_list(NODE_METRICS)
        }
        pods = {meta.key(sample): _pod_total(sample) for sample in await client.fetch_list(POD_METRICS)}
    except StatusError as error:
        raise PluginError(f"error getting node usage: metrics.k8s.io: {error}") from None
    for node in handle.cluster.nodes:
        name = meta.name(node)
        if name not in nodes:
            raise PluginError(f"error getting node usage: unable to find node {quote(name)} in the collected metrics")
        used = Counter(nodes[name] | {"pods": len(handle.cluster.live_pods_on(node))})
        for resource in configured:
            if resource not in used:
                raise PluginError(f"unable to find {quote(resource)} resource for collected {quote(name)} node metric")
        loads.append(_load(handle, node, used, configured))
    return Usage(loads, lambda pod: pods.get(meta.key(pod)))


def _load(handle: Handle, node: Object, used: Counter[str], configured: Collection[str]) -> Load:
    return Load(node, {name: used[name] for name in (*configured, *ALWAYS_TRACKED)}, handle.cluster.capacity(node))


def _pod_total(sample: Object) -> Amounts:
    total = Counter(pods=1)
    for container in sample.get("containers") or ():
        total.update(quantity.amounts(container["usage"]))
    return total
