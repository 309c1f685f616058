from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata, percentages
from fakecp.kinds.apps import workload
from fakecp.kinds.pod_spec.defaults import fill
from fakecp.kinds.strategy import age


class DeploymentStatusRules(workload.CountRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        meta.carry_over(old["metadata"], new["metadata"], "labels")


class DeploymentStrategy(workload.TemplateStrategy):
    subresources = {
        "status": DeploymentStatusRules(
            "observedGeneration replicas updatedReplicas readyReplicas availableReplicas unavailableReplicas "
            "collisionCount",
            workload.parts_of_replicas("updatedReplicas", "readyReplicas"),
        )
    }

    def default(self, obj: Object) -> None:
        super().default(obj)
        fill(obj["spec"], {"replicas": 1, "revisionHistoryLimit": 10, "progressDeadlineSeconds": 600})
        strategy = obj["spec"]["strategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            fill(strategy.setdefault("rollingUpdate", {}), {"maxUnavailable": "25%", "maxSurge": "25%"})

    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        # Annotations are copied to the ReplicaSets, so a change to them is one that the controller must observe.
        if meta.annotations(new) != meta.annotations(old):
            new["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])
        yield from workload.validate_same_selector(new, old)

    def cells(self, obj: Object, now: float) -> list[Any]:
        status = obj["status"]
        ready = f"{status.get('readyReplicas', 0)}/{obj['spec']['replicas']}"
        counts = [status.get("updatedReplicas", 0), status.get("availableReplicas", 0)]
        return [meta.name(obj), ready, *counts, age(obj, now), *workload.template_cells(obj["spec"])]


def _validate_spec(spec: Object) -> Errors:
    yield from checks.non_negative("spec", spec, "replicas")
    yield from workload.validate_replicated_template(spec)
    yield from _validate_strategy(spec["strategy"])
    yield from checks.non_negative("spec", spec, "minReadySeconds", "revisionHistoryLimit", "progressDeadlineSeconds")
    if (deadline := spec["progressDeadlineSeconds"]) <= spec.get("minReadySeconds", 0):
        yield field.invalid("spec.progressDeadlineSeconds", deadline, "must be greater than minReadySeconds")


def _validate_strategy(strategy: Object) -> Errors:
    path, rolling = "spec.strategy.rollingUpdate", strategy.get("rollingUpdate")
    if strategy["type"] == "Recreate":
        if rolling is not None:
            yield field.forbidden(path, "may not be specified when strategy `type` is 'Recreate'")
    elif strategy["type"] != "RollingUpdate" or rolling is None:
        shown = go_values.internal("apps.v1.DeploymentStrategy", strategy)
        yield field.not_supported("spec.strategy", shown, ("Recreate", "RollingUpdate"))
    else:
        unavailable = rolling["maxUnavailable"]
        yield from percentages.validate(f"{path}.maxUnavailable", unavailable)
        yield from percentages.validate(f"{path}.maxSurge", rolling["maxSurge"])
        if not percentages.figure(unavailable) and not percentages.figure(rolling["maxSurge"]):
            yield field.invalid(f"{path}.maxUnavailable", unavailable, "may not be 0 when `maxSurge` is 0")
        yield from percentages.at_most_all(f"{path}.maxUnavailable", unavailable)


STRATEGY = DeploymentStrategy()
