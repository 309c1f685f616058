from typing import Any

from fakecp.api import meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.apps import workload
from fakecp.kinds.pod_spec import validation


class PodTemplateStrategy(workload.TemplateStrategy):
    generation_follows = ("template",)
    template_path = ("template",)
    name_reaches_pods = False
    returns_deleted = True

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from validation.validate_template("template", obj["template"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from validation.validate_template("template", new["template"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        template = obj["template"]
        return [meta.name(obj), *workload.container_cells(template), workload.labels_cell(meta.labels(template))]


STRATEGY = PodTemplateStrategy()
