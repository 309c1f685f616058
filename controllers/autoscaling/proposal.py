"""How many replicas one metric asks for. No I/O."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.gocompat import times

TOLERANCE = 0.1
CPU_WARM_UP_SECONDS, FIRST_READINESS_SECONDS = 300, 30
RESOURCE_SOURCES = {
    "Resource": ("resource", "resource"),
    "ContainerResource": ("containerResource", "container resource"),
}


class NoMetric(Exception):
    """The text is upstream's."""


class Proposal(NamedTuple):
    replicas: int
    name: str
    status: Object


class Sample(NamedTuple):
    """The target at one moment."""

    replicas: int
    pods: Sequence[Object]
    metrics: dict[str, Object]
    """PodMetrics by name."""
    now: float

    def is_warming_up(self, pod: Object) -> bool:
        """A pod's CPU counts once it was ready for all of its measurement, since starting is costly."""
        ready, started = conditions.find(conditions.of(pod), "Ready"), pod["status"].get("startTime")
        if not ready or not started:
            return True
        start, change = map(times.parse_timestamp, (started, ready.get("lastTransitionTime") or started))
        if self.now >= start + CPU_WARM_UP_SECONDS:
            return ready["status"] == "False" and change < start + FIRST_READINESS_SECONDS
        metric = self.metrics[meta.name(pod)]
        measured_from = times.parse_timestamp(metric["timestamp"]) - times.parse_duration(metric["window"])
        return bool(ready["status"] == "False" or measured_from < change)

    @property
    def is_maturing(self) -> bool:
        """Whether time alone can change which pods count."""
        started = (pod for pod in self.pods if meta.name(pod) in self.metrics and pods.is_ready(pod))
        return any(map(self.is_warming_up, started))


def subject(metric: Object) -> str:
    if metric["type"] == "Resource":
        return f"{metric['resource']['name']} resource"
    if metric["type"] == "ContainerResource":
        return f"{metric['containerResource']['container']} container"
    return str(metric["type"].lower())


def propose(metric: Object, sample: Sample) -> Proposal:
    if metric["type"] not in RESOURCE_SOURCES:
        group = "external" if metric["type"] == "External" else "custom"
        raise NoMetric(f"fakecp does not serve {group}.metrics.k8s.io: use a Resource or ContainerResource metric")
    field, words = RESOURCE_SOURCES[metric["type"]]
    source = metric[field]
    resource, relative = source["name"], "averageValue" not in source["target"]
    try:
        replicas, current = _from_usage(source, sample, relative=relative)
    except NoMetric as error:
        raise NoMetric(f"failed to get {resource} {'utilization' if relative else 'usage'}: {error}") from None
    status = {name: value for name, value in source.items() if name != "target"} | {"current": current}
    name = f"{resource} {words}" + (" utilization (percentage of request)" if relative else "")
    return Proposal(replicas, name, {"type": metric["type"], field: status})


def _from_usage(source: Object, sample: Sample, *, relative: bool) -> tuple[int, Object]:
    resource, container, target = source["name"], source.get("container"), source["target"]
    if not sample.metrics:
        raise NoMetric(f"unable to get metrics for resource {resource}: no metrics returned from resource metrics API")
    used, missing, unready = _grouped(sample, resource, container)
    if not used:
        raise NoMetric("did not receive metrics for targeted pods (pods might be unready)")
    counted = [pod for pod in sample.pods if meta.name(pod) in (*used, *missing, *unready)] if relative else []
    requests = {meta.name(pod): _request(pod, resource, container) for pod in counted}
    goal = target["averageUtilization"] if relative else quantity.parse(target["averageValue"]).milli

    def level(usage: dict[str, int]) -> int:
        total = sum(usage.values())
        return total * 100 // max(sum(map(requests.__getitem__, usage)), 1) if relative else total // len(usage)

    notation: quantity.Notation = "binary" if resource == "memory" else "decimal"
    average = quantity.of_milli(sum(used.values()) // len(used))._replace(notation=notation)
    current = {"averageValue": str(average)} | ({"averageUtilization": level(used)} if relative else {})
    ratio = level(used) / goal
    # Pods without a measurement are assumed to argue against the change.
    if ratio > 1:
        used |= dict.fromkeys((*missing, *unready), 0)
    elif ratio < 1:
        used |= {name: requests[name] * max(goal, 100) // 100 if relative else goal for name in missing}
    cautious = level(used) / goal
    wanted = math.ceil(cautious * len(used))
    contrary = bool(missing or unready) and (wanted - sample.replicas) * (cautious - 1) < 0
    if 1 - TOLERANCE <= cautious <= 1 + TOLERANCE or (ratio - 1) * (cautious - 1) < 0 or contrary:
        return sample.replicas, current
    return wanted, current


def _grouped(sample: Sample, resource: str, container: str | None) -> tuple[dict[str, int], list[str], list[str]]:
    """The usage in thousandths of the pods that count, and the names of those unmeasured and those unready."""
    used, missing, unready = {}, [], []
    for pod in sample.pods:
        name = meta.name(pod)
        measured = sample.metrics.get(name, {}).get("containers") or ()
        amounts = [each["usage"].get(resource) for each in measured if container in (None, each["name"])]
        if meta.is_deleting(pod) or pods.phase(pod) == "Failed":
            continue
        if pods.phase(pod) == "Pending":
            unready.append(name)
        elif not amounts or None in amounts:
            missing.append(name)
        elif resource == "cpu" and sample.is_warming_up(pod):
            unready.append(name)
        else:
            used[name] = sum(quantity.parse(amount).milli for amount in amounts)
    return used, missing, unready


def _request(pod: Object, resource: str, container: str | None) -> int:
    if container is None and (whole := meta.dig(pod["spec"], "resources", "requests", resource)):
        return quantity.parse(whole).milli
    total = 0
    for each in (*pod["spec"]["containers"], *filter(pods.is_sidecar, pod["spec"].get("initContainers", ()))):
        if container in (None, each["name"]):
            amount = meta.dig(each, "resources", "requests", resource)
            if amount is None:
                raise NoMetric(f"missing request for {resource} in container {each['name']} of Pod {meta.name(pod)}")
            total += quantity.parse(amount).milli
    return total
