from collections.abc import Iterator
from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.apps import replica_set, workload
from fakecp.kinds.pod_spec import validation
from fakecp.kinds.strategy import text_at
from fakecp.sdk.protocols import Propagation


class ReplicationControllerStrategy(workload.TemplateStrategy):
    default_propagation = Propagation.ORPHAN
    subresources = {"status": replica_set.STATUS_RULES}
    selectable_fields = {"status.replicas": text_at("status", "replicas")}

    def default(self, obj: Object) -> None:
        super().default(obj)
        if labels := meta.dig(obj, "spec", "template", "metadata", "labels"):
            obj["spec"].setdefault("selector", dict(labels))
            obj["metadata"].setdefault("labels", dict(labels))

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        # Upstream has the two the wrong way round, and warns about the template that is being replaced.
        return super().update_warnings(old, new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        containers = workload.container_cells(obj["spec"].get("template"))
        return [*replica_set.count_cells(obj, now), *containers, workload.labels_cell(obj["spec"].get("selector"))]


def _validate_spec(spec: Object) -> Errors:
    yield from checks.non_negative("spec", spec, "minReadySeconds")
    yield from checks.present("spec", spec, "selector")
    yield from checks.non_negative("spec", spec, "replicas")
    if "template" not in spec:
        yield field.required("spec.template")
        return
    yield from workload.validate_selected("spec.template", {"matchLabels": spec.get("selector")}, spec["template"])
    yield from validation.validate_template("spec.template", spec["template"])
    yield from workload.validate_lasting(spec["template"]["spec"], "ReplicationController")


STRATEGY = ReplicationControllerStrategy()
