"""Convert the older policy, which lists strategies, to the newer one, which lists profiles."""

from typing import Any

from pydantic import NonNegativeInt

from fakecp.api import field
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.decoding import Lenient, PolicyError, decode
from fakecp.controllers.descheduler.plugins import PLUGINS

API_VERSION = "descheduler/v1alpha1"

GROUPS = {
    "LowNodeUtilization": "node_resource_utilization_thresholds",
    "HighNodeUtilization": "node_resource_utilization_thresholds",
    "RemovePodsHavingTooManyRestarts": "pods_having_too_many_restarts",
    "RemoveDuplicates": "remove_duplicates",
    "RemoveFailedPods": "failed_pods",
    "PodLifeTime": "pod_life_time",
}


class Parameters(Lenient):
    threshold_priority: int | None = None
    threshold_priority_class_name: str = ""
    node_fit: bool = False
    namespaces: Object | None = None
    label_selector: Object | None = None
    node_resource_utilization_thresholds: Object = {}
    pods_having_too_many_restarts: Object = {}
    remove_duplicates: Object = {}
    failed_pods: Object = {}
    pod_life_time: Object = {}
    max_pod_life_time_seconds: NonNegativeInt | None = None
    node_affinity_type: list[str] | None = None
    include_prefer_no_schedule: bool = False
    excluded_taints: list[str] | None = None
    included_taints: list[str] | None = None
    include_soft_constraints: bool = False


class Strategy(Lenient):
    enabled: bool = False
    weight: int = 0
    params: Parameters = Parameters()


class OlderPolicy(Lenient):
    """The fields that both versions have pass through as extra ones."""

    strategies: dict[str, Strategy] = {}
    evict_local_storage_pods: bool = False
    evict_system_critical_pods: bool = False
    evict_daemon_set_pods: bool = False
    evict_failed_bare_pods: bool = False
    ignore_pvc_pods: bool = False


def applies_to(document: Object) -> bool:
    version = document.get("apiVersion")
    return version == API_VERSION or (version is None and "strategies" in document)


def convert(document: Object) -> tuple[Object, list[str]]:
    """The newer document, and the paths of the fields that were not understood."""
    older = decode(OlderPolicy, document)
    shared = older.model_dump(by_alias=True, include=OlderPolicy.model_fields.keys() - {"strategies"})
    profiles, unknown = [], []
    for name, strategy in sorted(older.strategies.items()):
        if name not in PLUGINS:
            raise PolicyError(f"unknown strategy name: {name}")
        unknown += [f"strategies.{name}.{each}" for each in strategy.model_extra or ()]
        unknown += [f"strategies.{name}.params.{each}" for each in strategy.params.model_extra or ()]
        if strategy.enabled:
            profiles.append(_profile(name, strategy.params, shared))
    header = {"apiVersion": "descheduler/v1alpha2", "profiles": profiles}
    return {"kind": "DeschedulerPolicy"} | (older.model_extra or {}) | header, unknown


def _profile(name: str, params: Parameters, shared: Object) -> Object:
    if params.threshold_priority is not None and params.threshold_priority_class_name:
        raise PolicyError(f"priority threshold misconfigured for plugin {name}")
    evictor = shared | {
        "priorityThreshold": {"value": params.threshold_priority, "name": params.threshold_priority_class_name},
        "nodeFit": params.node_fit and name != "PodLifeTime",
    }
    arguments = _arguments(name, params)
    if problems := list(decode(PLUGINS[name], arguments).problems()):
        failure = f"strategy {field.quote(name)} param validation failed: {field.aggregate(problems)}"
        raise PolicyError(f"failed to get plugin config for strategy {name}: {failure}")
    return {
        "name": f"strategy-{name}-profile",
        "pluginConfig": [{"name": "DefaultEvictor", "args": evictor}, {"name": name, "args": arguments}],
        "plugins": {PLUGINS[name].point: {"enabled": [name]}},
    }


def _arguments(name: str, params: Parameters) -> Object:
    """Offer everything; the plugin takes what it has a field for."""
    group: Object = getattr(params, GROUPS[name]) if name in GROUPS else {}
    offered = params.model_dump(by_alias=True) | {
        "evictableNamespaces": params.namespaces,
        "constraints": ["DoNotSchedule", *(["ScheduleAnyway"] if params.include_soft_constraints else [])],
    }
    for extra in params.model_extra or ():
        if extra not in ("evictableNamespaces", "constraints"):
            del offered[extra]
    known = {info.alias for info in PLUGINS[name].model_fields.values()}
    arguments = {key: value for key, value in offered.items() if key in known} | group
    if name == "PodLifeTime":
        arguments["states"] = [*_listed(arguments.pop("podStatusPhases", None)), *_listed(arguments.get("states"))]
    if name == "HighNodeUtilization":
        for shared_with_low in ("targetThresholds", "useDeviationThresholds"):
            arguments.pop(shared_with_low, None)
    return arguments


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
