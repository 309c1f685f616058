"""Upstream's v1, together with v1beta1's `strategies`, `flags` and `image`, and our `policy` and `resources`."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from fakecp.api.resources import KUBE_DESCHEDULERS
from fakecp.files.models import Model
from fakecp.openshift.models.definition import Definition

ProfileName = Literal[
    "AffinityAndTaints",
    "TopologyAndDuplicates",
    "LifecycleAndUtilization",
    "DevPreviewLongLifecycle",
    "LongLifecycle",
    "SoftTopologyAndDuplicates",
    "EvictPodsWithLocalStorage",
    "EvictPodsWithPVC",
    "CompactAndScale",
    "DevKubeVirtRelieveAndMigrate",
    "KubeVirtRelieveAndMigrate",
]
LIFECYCLE_PROFILES = ("DevPreviewLongLifecycle", "LongLifecycle", "LifecycleAndUtilization")
KUBEVIRT_PROFILES = ("DevKubeVirtRelieveAndMigrate", "KubeVirtRelieveAndMigrate")

DUPLICATE_PROFILES = "duplicate profiles are not allowed"
CONFLICTS = {
    (first, second): f"cannot declare {first} and {second} profiles simultaneously"
    for firsts, seconds in (
        (LIFECYCLE_PROFILES[:2], LIFECYCLE_PROFILES[2:]),
        ((*LIFECYCLE_PROFILES, KUBEVIRT_PROFILES[1]), KUBEVIRT_PROFILES[:1]),
        (LIFECYCLE_PROFILES, KUBEVIRT_PROFILES[1:]),
        (["SoftTopologyAndDuplicates"], ["TopologyAndDuplicates"]),
        (["CompactAndScale"], (*reversed(LIFECYCLE_PROFILES), *KUBEVIRT_PROFILES, "TopologyAndDuplicates")),
    )
    for first in firsts
    for second in seconds
}

_PROFILE_RULES: list[Any] = [
    {"rule": "self.all(p, self.exists_one(q, q == p))", "message": DUPLICATE_PROFILES},
    *({"rule": f"!('{a}' in self && '{b}' in self)", "message": message} for (a, b), message in CONFLICTS.items()),
]
_SINGLETON_RULE: Any = {
    "rule": "self.metadata.name == 'cluster'",
    "message": "kubedescheduler is a singleton, .metadata.name must be 'cluster'",
    "fieldPath": ".metadata",
}

LogLevel = Literal["", "Normal", "Debug", "Trace", "TraceAll"]
Int32 = Annotated[int, Field(json_schema_extra={"format": "int32"})]
Duration = Annotated[str, Field(json_schema_extra={"format": "duration"})]
FreeForm = Annotated[dict[str, Any], Field(json_schema_extra={"nullable": True})]


def _keyed_by(*keys: str) -> Any:
    return Field(None, json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": list(keys)})


class Closed(Model):
    """Unknown fields are pruned, so that kubectl refuses a misspelt one."""

    model_config = ConfigDict(extra="ignore")


class Namespaces(Closed):
    included: list[str] | None = None
    excluded: list[str] | None = None


class Customizations(Closed):
    pod_lifetime: Duration | None = None
    threshold_priority: Int32 | None = None
    threshold_priority_class_name: str | None = None
    namespaces: Namespaces | None = None
    node_fit: bool | None = None
    dev_low_node_utilization_thresholds: Literal["Low", "Medium", "High", ""] | None = None
    dev_high_node_utilization_thresholds: Literal["Minimal", "Modest", "Moderate", ""] | None = None
    dev_deviation_thresholds: (
        Literal["Low", "Medium", "High", "AsymmetricLow", "AsymmetricMedium", "AsymmetricHigh", ""] | None
    ) = None
    dev_actual_utilization_profile: str | None = None
    dev_enable_evictions_in_background: bool | None = None
    dev_enable_soft_tainter: bool | None = None
    dev_migration_cooldown: Duration | None = None
    dev_max_migration_cooldown: Duration | None = None
    dev_migration_history_window: Duration | None = None


class EvictionLimits(Closed):
    total: Int32 | None = None
    node: Int32 | None = None


class Parameter(Closed):
    name: str
    value: str


class Strategy(Closed):
    name: str
    params: list[Parameter] | None = None


class PolicyReference(Closed):
    name: str | None = None
    namespace: str | None = None


class Resources(Closed):
    requests: dict[str, int | str] | None = None
    limits: dict[str, int | str] | None = None


class Spec(Closed):
    profiles: list[ProfileName] | None = Field(
        None, max_length=11, json_schema_extra={"x-kubernetes-validations": _PROFILE_RULES}
    )
    profile_customizations: Customizations | None = None
    strategies: list[Strategy] | None = None
    policy: PolicyReference | None = None
    descheduling_interval_seconds: Annotated[Int32, Field(ge=1)] | None = None
    mode: Literal["Automatic", "Predictive"] = "Predictive"
    eviction_limits: EvictionLimits | None = None
    log_level: LogLevel = "Normal"
    operator_log_level: LogLevel = "Normal"
    management_state: str | None = Field(None, pattern="^(Managed|Unmanaged|Force|Removed)$")
    flags: list[str] | None = None
    image: str | None = None
    resources: Resources | None = None
    observed_config: FreeForm | None = None
    unsupported_config_overrides: FreeForm | None = None

    @property
    def custom(self) -> Customizations:
        return self.profile_customizations or Customizations()


class BetaSpec(Spec):
    mode: Literal["Automatic", "Predictive"] = "Automatic"


class Condition(Closed):
    type: str = Field(max_length=316)
    status: Literal["True", "False", "Unknown"]
    last_transition_time: str = Field(json_schema_extra={"format": "date-time"})
    reason: str | None = None
    message: str | None = None


class Generation(Closed):
    group: str
    resource: str
    namespace: str
    name: str
    last_generation: int | None = None
    hash: str | None = None


class Status(Closed):
    conditions: list[Condition] | None = _keyed_by("type")
    generations: list[Generation] | None = _keyed_by("group", "resource", "namespace", "name")
    observed_generation: int | None = None
    latest_available_revision: Int32 | None = Field(
        None,
        json_schema_extra={"x-kubernetes-validations": [{"rule": "self >= oldSelf", "message": "must only increase"}]},
    )
    ready_replicas: Int32 | None = None
    version: str | None = None


class KubeDescheduler(Closed):
    model_config = ConfigDict(json_schema_extra={"x-kubernetes-validations": [_SINGLETON_RULE]})

    spec: Spec
    status: Status | None = None


class BetaKubeDescheduler(KubeDescheduler):
    spec: BetaSpec


DEFINITIONS = [Definition(KUBE_DESCHEDULERS, {"v1": KubeDescheduler, "v1beta1": BetaKubeDescheduler})]
