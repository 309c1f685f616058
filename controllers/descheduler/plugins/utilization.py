"""Move pods from full nodes to empty ones, or from nearly empty nodes to the rest."""

import statistics
from collections.abc import Callable, Iterator

from pydantic import NonNegativeInt

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.decoding import Strict
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins import usage
from fakecp.controllers.descheduler.plugins.plugin import IncludeExclude, Plugin, eviction_order
from fakecp.controllers.descheduler.plugins.usage import Load, Percentages, Usage
from fakecp.domain import placement

KUBERNETES_METRICS, PROMETHEUS = "KubernetesMetrics", "Prometheus"
ONLY_THRESHOLDING_RESOURCES = "OnlyThresholdingResources"


class EvictionLimits(Strict):
    node: NonNegativeInt | None = None


class PrometheusQuery(Strict):
    query: str = ""


class MetricsUtilization(Strict):
    metrics_server: bool = False
    source: str = ""
    prometheus: PrometheusQuery | None = None


class Utilization(Plugin):
    point = "balance"

    thresholds: Percentages = {}
    number_of_nodes: int = 0
    evictable_namespaces: IncludeExclude = IncludeExclude()

    def problems(self) -> Iterator[str]:
        if self.evictable_namespaces.include:
            yield "only Exclude namespaces can be set, inclusion is not supported"

    def _may_leave(self, source: Load, evicted: int) -> bool:
        return True

    def _is_worth_moving(self, pod: Object, handle: Handle) -> bool:
        return True

    def _nothing_to_do(self, underused: list[Load], loads: list[Load]) -> str | None:
        if not underused:
            return "No node is underutilized, nothing to do here, you might tune your thresholds further"
        if len(underused) <= self.number_of_nodes:
            return "Number of nodes underutilized is less or equal than NumberOfNodes, nothing to do here"
        return "All nodes are underutilized, nothing to do here" if len(underused) == len(loads) else None

    async def _move(
        self, handle: Handle, used: Usage, sources: list[Load], destinations: list[Load], tell: Callable[[Load], str]
    ) -> None:
        room = {name: sum(load.ceiling[name] - load.used[name] for load in destinations) for name in sources[0].used}
        handle.log.info(1, "Total capacity to be moved", **room)
        for source in sources:
            handle.log.info(3, "Evicting pods from node", node=meta.name(source.node))
            residents, evicted = handle.cluster.live_pods_on(source.node), 0
            for pod in sorted((pod for pod in residents if self._is_worth_moving(pod, handle)), key=eviction_order):
                if min(room.values()) <= 0 or not self._may_leave(source, evicted):
                    break
                why = tell(source)
                if not self._can_go(pod, handle, destinations, why):
                    continue
                if (freed := used.of_pod(pod)) is None:
                    handle.log.error("no metrics for the pod", "unable to get pod usage", pod=meta.key(pod))
                elif await handle.evict(pod, why):
                    evicted += 1
                    for name in room:
                        room[name] -= freed.get(name, 0)
                        source.used[name] -= freed.get(name, 0)

    def _can_go(self, pod: Object, handle: Handle, destinations: list[Load], why: str) -> bool:
        if not self.evictable_namespaces.admits(meta.namespace(pod)) or not handle.passes_filter(pod, why):
            return False
        if not any(_tolerates_all(pod, placement.taints(load.node)) for load in destinations):
            handle.log.info(3, "Skipping eviction for pod, doesn't tolerate node taint", pod=meta.key(pod))
            handle.spare(pod, why, "every node with room has a taint that it does not tolerate")
            return False
        return handle.passes_pre_eviction(pod, why)


class LowNodeUtilization(Utilization):
    target_thresholds: Percentages = {}
    use_deviation_thresholds: bool = False
    eviction_limits: EvictionLimits = EvictionLimits()
    metrics_utilization: MetricsUtilization | None = None

    @property
    def source(self) -> str | None:
        """Where usage comes from, if not from requests."""
        if (metrics := self.metrics_utilization) is None:
            return None
        return KUBERNETES_METRICS if metrics.metrics_server else metrics.source

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if problem := self._threshold_problem():
            yield problem
        if metrics := self.metrics_utilization:
            if metrics.metrics_server and metrics.source:
                yield f'it is not allowed to set both "{metrics.source}" source and metricsServer'
            elif self.source not in (KUBERNETES_METRICS, PROMETHEUS):
                yield "unrecognized metrics source" if self.source else "metrics source is empty"
            elif self.source == KUBERNETES_METRICS and metrics.prometheus:
                yield f'prometheus configuration is not allowed to set when source is set to "{self.source}"'
            elif self.source == PROMETHEUS and not (metrics.prometheus and metrics.prometheus.query):
                yield f'prometheus query is required when metrics source is set to "{self.source}"'

    def _threshold_problem(self) -> str | None:
        for name, given in (("thresholds", self.thresholds), ("targetThresholds", self.target_thresholds)):
            if problem := _range_problem(given):
                return f"{name} config is not valid: {problem}"
        if self.thresholds.keys() != self.target_thresholds.keys():
            return "thresholds and targetThresholds configured different resources"
        for resource, percent in self.thresholds.items():
            if percent > self.target_thresholds[resource] and not self.use_deviation_thresholds:
                return f"thresholds' {resource} percentage is greater than targetThresholds'"
        return None

    async def run(self, handle: Handle) -> None:
        used = (
            await usage.measured(handle, self.thresholds) if self.source else usage.requested(handle, self.thresholds)
        )
        low, high = self._bounds(used.loads)
        underused, overused = [], []
        for load in used.loads:
            load.set_ceiling(high)
            if not load.is_cordoned and load.is_within(low):
                underused.append(load)
                handle.log.info(0, "Node has been classified", category="underutilized", **load.described())
            elif not load.is_within(high):
                overused.append(load)
                handle.log.info(0, "Node has been classified", category="overutilized", **load.described())
            else:
                handle.log.info(0, "Node is appropriately utilized", **load.described())
        handle.log.info(1, "Criteria for a node under utilization", **_spelled(self.thresholds))
        handle.log.info(1, "Number of underutilized nodes", totalNumber=len(underused))
        handle.log.info(1, "Criteria for a node above target utilization", **_spelled(self.target_thresholds))
        handle.log.info(1, "Number of overutilized nodes", totalNumber=len(overused))
        if reason := self._nothing_to_do(underused, used.loads):
            handle.log.info(1, reason)
        elif not overused:
            handle.log.info(1, "All nodes are under target utilization, nothing to do here")
        else:
            overused.sort(key=lambda load: -load.size)
            await self._move(handle, used, overused, underused, lambda load: load.above(high))

    def _bounds(self, loads: list[Load]) -> tuple[Percentages, Percentages]:
        if not self.use_deviation_thresholds:
            return self.thresholds, self.target_thresholds
        means = {
            name: statistics.fmean([load.percent(name) for load in loads if load.capacity.get(name)] or [0])
            for name in self.thresholds
        }
        low = {name: min(max(mean - self.thresholds[name], 0), 100) for name, mean in means.items()}
        return low, {name: min(mean + self.target_thresholds[name], 100) for name, mean in means.items()}

    def _may_leave(self, source: Load, evicted: int) -> bool:
        limit = self.eviction_limits.node
        return (limit is None or evicted < limit) and any(n > source.ceiling[name] for name, n in source.used.items())


class HighNodeUtilization(Utilization):
    eviction_modes: list[str] = []

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if problem := _range_problem(self.thresholds):
            yield problem
        yield from (f"invalid eviction mode {m}" for m in self.eviction_modes if m != ONLY_THRESHOLDING_RESOURCES)

    async def run(self, handle: Handle) -> None:
        used = usage.requested(handle, self.thresholds)
        underused, others = [], []
        for load in used.loads:
            load.set_ceiling({})
            if load.is_within(self.thresholds):
                underused.append(load)
                handle.log.info(0, "Node has been classified", category="underutilized", **load.described())
            elif not load.is_cordoned:
                others.append(load)
                handle.log.info(0, "Node has been classified", category="overutilized", **load.described())
        handle.log.info(1, "Criteria for a node below target utilization", **_spelled(self.thresholds))
        handle.log.info(1, "Number of underutilized nodes", totalNumber=len(underused))
        if reason := self._nothing_to_do(underused, used.loads):
            handle.log.info(1, reason)
        elif not others:
            handle.log.info(1, "No node is available to schedule the pods, nothing to do here")
        else:
            underused.sort(key=lambda load: load.size)
            await self._move(handle, used, underused, others, lambda load: load.below(self.thresholds))

    def _is_worth_moving(self, pod: Object, handle: Handle) -> bool:
        requests = handle.cluster.requests(pod)
        return not self.eviction_modes or any(requests.get(name) for name in self.thresholds if name != "pods")


def _range_problem(thresholds: Percentages) -> str | None:
    if not thresholds:
        return "no resource threshold is configured"
    outside = (name for name, percent in thresholds.items() if not 0 <= percent <= 100)
    return next((f"{name} threshold not in [0, 100] range" for name in outside), None)


def _spelled(percentages: Percentages) -> dict[str, str]:
    return {name: f"{percent:.2f}%" for name, percent in percentages.items()}


def _tolerates_all(pod: Object, taints: list[Object]) -> bool:
    enough = len(pod["spec"].get("tolerations") or ()) >= len(taints)
    return enough and all(placement.tolerates(pod, taint) for taint in taints)
