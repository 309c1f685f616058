from collections.abc import Iterator
from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import metadata
from fakecp.kinds.core import pod_rules, pod_status, pod_subresources, pod_table
from fakecp.kinds.pod_spec import annotations, defaults, disabled, scheduling, warnings
from fakecp.kinds.strategy import Strategy, text_at

SCHEDULING_GATED = {
    "type": "PodScheduled",
    "status": "False",
    "lastProbeTime": None,
    "reason": "SchedulingGated",
    "message": "Scheduling is blocked due to non-empty scheduling gates",
}


class PodStrategy(Strategy):
    returns_deleted = True
    generation_follows = ("spec",)
    subresources = {
        "status": pod_status.PodStatusRules(),
        "ephemeralcontainers": pod_subresources.EphemeralContainerRules(),
        "resize": pod_subresources.ResizeRules(),
    }
    selectable_fields = {
        "spec.nodeName": text_at("spec", "nodeName"),
        "spec.host": text_at("spec", "nodeName"),
        "spec.restartPolicy": text_at("spec", "restartPolicy"),
        "spec.schedulerName": text_at("spec", "schedulerName"),
        "spec.serviceAccountName": text_at("spec", "serviceAccountName"),
        "spec.hostNetwork": text_at("spec", "hostNetwork", absent="false"),
        "status.phase": text_at("status", "phase"),
        "status.podIP": text_at("status", "podIP"),
        # Upstream takes this name, and has no value for it.
        "status.podIPs": lambda pod: "",
        "status.nominatedNodeName": text_at("status", "nominatedNodeName"),
    }

    def default(self, obj: Object) -> None:
        defaults.default_pod(obj["spec"])
        if obj["status"]:
            pod_status.default(obj["status"])

    def prepare_create(self, obj: Object) -> None:
        spec = obj["spec"]
        disabled.drop_from_spec(spec)
        obj["status"] = {"phase": "Pending", "qosClass": pods.qos_class(obj)}
        if "schedulingGates" in spec:
            obj["status"]["conditions"] = [
                SCHEDULING_GATED | {"lastTransitionTime": obj["metadata"]["creationTimestamp"]}
            ]
        # Admission may have named the account.
        meta.put(spec, "serviceAccount", spec.get("serviceAccountName"))
        scheduling.merge_label_keys(obj)

    def prepare_update(self, new: Object, old: Object) -> None:
        disabled.drop_from_spec(new["spec"])

    def validate(self, obj: Object) -> Errors:
        yield from pod_rules.validate(obj)
        spec = obj["spec"]
        if "ephemeralContainers" in spec:
            yield field.forbidden("spec.ephemeralContainers", "cannot be set on create")
        if "nodeName" in spec and "schedulingGates" in spec:
            yield field.forbidden("spec.nodeName", "cannot be set until all schedulingGates have been cleared")
        if meta.annotations(obj):
            yield from annotations.validate_against_fields("spec", obj)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from pod_rules.validate(new)
        yield from annotations.validate_update(new, old)
        yield from pod_rules.validate_spec_update(new["spec"], old["spec"])

    def create_warnings(self, obj: Object) -> Iterator[str]:
        yield from warnings.for_name(obj, "the Pod's hostname")
        yield from warnings.for_pod("", obj)

    def grace_period(self, obj: Object, requested: int | None) -> int:
        if not pods.node_name(obj) or pods.is_finished(obj):
            return 0
        period: int = obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested
        return 1 if period < 0 else period

    def cells(self, obj: Object, now: float) -> list[Any]:
        return pod_table.cells(obj, now)

    def row_conditions(self, obj: Object) -> list[Object]:
        return pod_table.row_conditions(obj)


STRATEGY = PodStrategy()
