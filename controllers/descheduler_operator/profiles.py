"""From `spec.profiles` to a v1alpha2 policy, in the very shape that upstream's operator writes."""

from collections.abc import Iterator
from dataclasses import dataclass

from fakecp.api.meta import Object
from fakecp.controllers.descheduler.plugins import PLUGINS
from fakecp.controllers.descheduler.policy import API_VERSION, EVICTOR, KIND, KUBEVIRT_PLUGIN
from fakecp.controllers.descheduler_operator import KUBEVIRT_LABEL
from fakecp.controllers.descheduler_operator.rejection import Rejection
from fakecp.domain.placement import REQUIRED
from fakecp.gocompat import times
from fakecp.openshift.models.kube_descheduler import KUBEVIRT_PROFILES, Namespaces, Spec

RESOURCES = ("cpu", "memory", "pods")
LOW_THRESHOLDS = {"Low": (10, 30), "Medium": (20, 50), "High": (40, 70)}
HIGH_THRESHOLDS = {"Minimal": 10, "Modest": 20, "Moderate": 30}
DEVIATIONS = {
    "Low": (10, 10),
    "Medium": (20, 20),
    "High": (30, 30),
    "AsymmetricLow": (0, 10),
    "AsymmetricMedium": (0, 20),
    "AsymmetricHigh": (0, 30),
}
KUBEVIRT_TOTAL_LIMIT, KUBEVIRT_NODE_LIMIT = 5, 2
RENAMED = {"DevPreviewLongLifecycle": "LongLifecycle", "DevKubeVirtRelieveAndMigrate": "KubeVirtRelieveAndMigrate"}

_CPU_PRESSURE = "avg by (instance) ( rate(node_pressure_cpu_waiting_seconds_total[1m]))"
_CPU_BUSY = '(1 - avg by (instance) (rate(node_cpu_seconds_total{mode="idle"}[1m])))'
QUERIES = {
    "PrometheusCPUUsage": "instance:node_cpu:rate:sum",
    "PrometheusCPUPSIPressure": "rate(node_pressure_cpu_waiting_seconds_total[1m])",
    "PrometheusMemoryPSIPressure": "rate(node_pressure_memory_waiting_seconds_total[1m])",
    "PrometheusIOPSIPressure": "rate(node_pressure_io_waiting_seconds_total[1m])",
    "PrometheusCPUPSIPressureByUtilization": f"{_CPU_PRESSURE} and {_CPU_BUSY} > 0.7 or {_CPU_PRESSURE} * 0",
    "PrometheusCPUCombined": "descheduler:combined_utilization_and_pressure:avg1m",
    "PrometheusCPUMemoryCombinedProfile": "descheduler:node:linear_amplified_ideal_point_positive_distance:k3:avg1m",
}

Plugins = Iterator[tuple[str, Object]]


def uses_kubevirt(spec: Spec) -> bool:
    return any(name in KUBEVIRT_PROFILES for name in spec.profiles or ())


def limits(spec: Spec) -> Object:
    """The policy's top-level fields for `spec.evictionLimits`."""
    given = spec.eviction_limits
    return _set(maxNoOfPodsToEvictTotal=given.total, maxNoOfPodsToEvictPerNode=given.node) if given else {}


def _set(**members: object) -> Object:
    """Those that Go would write."""
    return {name: value for name, value in members.items() if value is not None and value is not False}


@dataclass(frozen=True)
class Translation:
    spec: Spec
    protected: list[str]
    prometheus_host: str | None

    def policy(self) -> Object:
        """Raises Rejection."""
        document: Object = {"apiVersion": API_VERSION, "kind": KIND}
        if uses_kubevirt(self.spec):
            document["nodeSelector"] = f"{KUBEVIRT_LABEL}=true"
            document |= {
                "maxNoOfPodsToEvictTotal": KUBEVIRT_TOTAL_LIMIT,
                "maxNoOfPodsToEvictPerNode": KUBEVIRT_NODE_LIMIT,
            }
        if self.prometheus_host:
            provider = {"source": "Prometheus", "prometheus": {"url": f"https://{self.prometheus_host}"}}
            document["metricsProviders"] = [provider]
        names = [RENAMED.get(name, name) for name in self.spec.profiles or () if not name.startswith("EvictPodsWith")]
        return document | limits(self.spec) | _set(profiles=[self._profile(name) for name in names] or None)

    def _profile(self, name: str) -> Object:
        kubevirt, strategies = name in KUBEVIRT_PROFILES, dict(self._strategies(name))
        configs = strategies | {EVICTOR: self._evictor(kubevirt)}
        enabled: dict[str, list[str]] = {"filter": [EVICTOR], "preevictionfilter": [], "presort": [], "sort": []}
        for point in ("deschedule", "balance"):
            enabled[point] = [plugin for plugin in strategies if PLUGINS[plugin].point == point]
        if kubevirt:
            configs[KUBEVIRT_PLUGIN] = self._migration()
            enabled |= {"filter": [EVICTOR, KUBEVIRT_PLUGIN], "preevictionfilter": [KUBEVIRT_PLUGIN]}
        return {
            "name": name,
            "pluginConfig": [{"name": plugin, "args": arguments} for plugin, arguments in configs.items()],
            "plugins": {point: {"enabled": listed or None, "disabled": None} for point, listed in enabled.items()},
        }

    def _strategies(self, profile: str) -> Plugins:
        custom = self.spec.custom
        chosen = custom.namespaces or Namespaces()
        excluded = {"exclude": [*self.protected, *(chosen.excluded or ())]}
        scope = {"namespaces": {"include": chosen.included} if chosen.included else excluded}
        evictable = {"evictableNamespaces": excluded}
        if profile == "AffinityAndTaints":
            yield "RemovePodsViolatingInterPodAntiAffinity", scope
            yield "RemovePodsViolatingNodeTaints", scope
            yield "RemovePodsViolatingNodeAffinity", scope | {"nodeAffinityType": [REQUIRED]}
        elif profile.endswith("TopologyAndDuplicates"):
            constraints = ["DoNotSchedule", *(["ScheduleAnyway"] if profile.startswith("Soft") else [])]
            yield "RemovePodsViolatingTopologySpreadConstraint", scope | {"constraints": constraints}
            yield "RemoveDuplicates", scope
        elif profile == "CompactAndScale":
            percent = HIGH_THRESHOLDS[custom.dev_high_node_utilization_thresholds or "Modest"]
            yield "HighNodeUtilization", evictable | {"thresholds": dict.fromkeys(RESOURCES, percent)}
        elif profile in KUBEVIRT_PROFILES:
            yield "LowNodeUtilization", evictable | self._low_utilization(kubevirt=True)
        else:
            if profile == "LifecycleAndUtilization":
                yield "PodLifeTime", scope | {"maxPodLifeTimeSeconds": int(_seconds(custom.pod_lifetime or "24h"))}
            restarts = {"podRestartThreshold": 100, "includingInitContainers": True}
            yield "RemovePodsHavingTooManyRestarts", scope | restarts
            yield "LowNodeUtilization", evictable | self._low_utilization(kubevirt=False)

    def _low_utilization(self, *, kubevirt: bool) -> Object:
        custom = self.spec.custom
        fixed, deviation = custom.dev_low_node_utilization_thresholds, custom.dev_deviation_thresholds
        if kubevirt and fixed is not None and deviation is not None:
            both = "DevLowNodeUtilizationThresholds and DevDeviationThresholds"
            raise Rejection(f"only one of {both} customizations can be configured simultaneously")
        relative = kubevirt and not fixed
        low, high = DEVIATIONS[deviation or "AsymmetricLow"] if relative else LOW_THRESHOLDS[fixed or "Medium"]
        measure = custom.dev_actual_utilization_profile or ("PrometheusCPUMemoryCombinedProfile" if kubevirt else None)
        resources = ("MetricResource",) if measure else RESOURCES
        per_node = limits(self.spec).get("maxNoOfPodsToEvictPerNode", KUBEVIRT_NODE_LIMIT if kubevirt else None)
        return _set(
            thresholds=dict.fromkeys(resources, low),
            targetThresholds=dict.fromkeys(resources, high),
            useDeviationThresholds=relative,
            evictionLimits=None if per_node is None else {"node": per_node},
            metricsUtilization={"source": "Prometheus", "prometheus": {"query": _query(measure)}} if measure else None,
        )

    def _evictor(self, kubevirt: bool) -> Object:
        custom, profiles = self.spec.custom, self.spec.profiles or ()
        value, name = custom.threshold_priority, custom.threshold_priority_class_name or ""
        if value is not None and name:
            prefix = ".spec.profileCustomizations"
            both = f"{prefix}.thresholdPriority and {prefix}.ThresholdPriorityClassName"
            raise Rejection(f"It is invalid to set both {both} fields")
        return _set(
            podProtections={},
            ignorePvcPods=not kubevirt and "EvictPodsWithPVC" not in profiles,
            evictLocalStoragePods=kubevirt or "EvictPodsWithLocalStorage" in profiles,
            noEvictionPolicy="Mandatory" if kubevirt else None,
            priorityThreshold={"value": value, "name": name} if value is not None or name else None,
            nodeFit=custom.node_fit,
        )

    def _migration(self) -> Object:
        custom = self.spec.custom
        given = _set(
            migrationCooldown=custom.dev_migration_cooldown,
            maxMigrationCooldown=custom.dev_max_migration_cooldown,
            migrationHistoryWindow=custom.dev_migration_history_window,
        )
        return {name: times.duration(_seconds(text)) for name, text in given.items()}


def _query(measure: str) -> str:
    if measure.startswith("query:"):
        return measure.removeprefix("query:")
    if measure not in QUERIES:
        raise Rejection(f"unknown prometheus profile: {measure}")
    return QUERIES[measure]


def _seconds(text: str) -> float:
    """The schema's `duration` also admits days and weeks, which Go does not read."""
    try:
        return times.parse_duration(text)
    except ValueError as error:
        raise Rejection(str(error)) from None
