from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.apps import workload
from fakecp.kinds.strategy import age

STATUS_RULES = workload.CountRules(
    "replicas fullyLabeledReplicas readyReplicas availableReplicas observedGeneration",
    workload.parts_of_replicas("fullyLabeledReplicas", "readyReplicas"),
)


class ReplicaSetStrategy(workload.TemplateStrategy):
    subresources = {"status": STATUS_RULES}

    def default(self, obj: Object) -> None:
        super().default(obj)
        obj["spec"].setdefault("replicas", 1)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])
        yield from workload.validate_same_selector(new, old)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [*count_cells(obj, now), *workload.template_cells(obj["spec"])]


def count_cells(obj: Object, now: float) -> list[Any]:
    counts = [obj["spec"]["replicas"], obj["status"]["replicas"], obj["status"].get("readyReplicas", 0)]
    return [meta.name(obj), *counts, age(obj, now)]


def _validate_spec(spec: Object) -> Errors:
    yield from checks.non_negative("spec", spec, "replicas", "minReadySeconds")
    yield from workload.validate_replicated_template(spec)


STRATEGY = ReplicaSetStrategy()
