from typing import Any

from fakecp.api import field, meta, pods
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.core import pod_table
from fakecp.kinds.pod_spec import defaults, validation
from fakecp.kinds.strategy import StatusRules, Strategy, text_at

FROZEN_SPEC = (
    "pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`,"
    "`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),"
    "`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)"
)
SCHEDULING_GATED = {
    "type": "PodScheduled",
    "status": "False",
    "lastProbeTime": None,
    "lastTransitionTime": None,
    "reason": "SchedulingGated",
    "message": "Scheduling is blocked due to non-empty scheduling gates",
}


class PodStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        meta.carry_over(old["metadata"], new["metadata"], "ownerReferences")
        if "qosClass" not in new["status"]:
            meta.carry_over(old["status"], new["status"], "qosClass")


class PodStrategy(Strategy):
    returns_deleted = True
    generation_follows = ("spec",)
    subresources = {"status": PodStatusRules()}
    selectable_fields = {
        "spec.nodeName": text_at("spec", "nodeName"),
        "spec.restartPolicy": text_at("spec", "restartPolicy"),
        "spec.schedulerName": text_at("spec", "schedulerName"),
        "spec.serviceAccountName": text_at("spec", "serviceAccountName"),
        "spec.hostNetwork": text_at("spec", "hostNetwork", absent="false"),
        "status.phase": text_at("status", "phase"),
        "status.podIP": text_at("status", "podIP"),
        "status.nominatedNodeName": text_at("status", "nominatedNodeName"),
    }

    def default(self, obj: Object) -> None:
        defaults.default_pod(obj["spec"])

    def prepare_create(self, obj: Object) -> None:
        obj["status"] = {"phase": "Pending", "qosClass": pods.qos_class(obj)}
        if obj["spec"].get("schedulingGates"):
            obj["status"]["conditions"] = [dict(SCHEDULING_GATED)]

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from validation.validate_spec("spec", obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        if len(new["spec"]["containers"] or ()) != len(old["spec"]["containers"]):
            yield field.forbidden("spec.containers", "pod updates may not add or remove containers")
        elif _frozen_part(new["spec"]) != _frozen_part(old["spec"]):
            yield field.forbidden("spec", FROZEN_SPEC)

    def grace_period(self, obj: Object, requested: int | None) -> int:
        if not pods.node_name(obj) or pods.is_finished(obj):
            return 0
        period: int = obj["spec"]["terminationGracePeriodSeconds"] if requested is None else requested
        return 1 if period < 0 else period

    def cells(self, obj: Object, now: float) -> list[Any]:
        return pod_table.cells(obj, now)


def _frozen_part(spec: Object) -> Object:
    frozen = spec | {"activeDeadlineSeconds": None, "tolerations": None, "schedulingGates": None}
    return frozen | {g: [c | {"image": None} for c in spec.get(g, ())] for g in ("containers", "initContainers")}


STRATEGY = PodStrategy()
