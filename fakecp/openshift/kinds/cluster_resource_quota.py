import dataclasses
from typing import Any

from fakecp.api import field, labels, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.core import resource_quota
from fakecp.kinds.strategy import Strategy


class ClusterResourceQuotaStrategy(Strategy):
    generation_follows = ("spec",)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        selector, restrict = obj["spec"]["selector"], "must restrict the selected projects"
        if not selector["labels"] and not selector["annotations"]:
            yield field.required("spec.selector", restrict)
        yield from metadata.validate_selector("spec.selector.labels", selector["labels"])
        if selector["labels"] == {}:
            yield field.invalid("spec.selector.labels", {}, restrict)
        yield from metadata.validate_annotations("spec.selector.annotations", selector["annotations"])
        for problem in resource_quota.STRATEGY.validate({"metadata": {"name": "a"}, "spec": obj["spec"]["quota"]}):
            yield dataclasses.replace(problem, path=problem.path.replace("spec", "spec.quota", 1))

    def cells(self, obj: Object, now: float) -> list[Any]:
        selector = obj["spec"]["selector"]
        annotations = " ".join(f"{key}:{value}" for key, value in sorted((selector["annotations"] or {}).items()))
        return [meta.name(obj), labels.to_text(selector["labels"]) or "<none>", f"map[{annotations}]"]


STRATEGY = ClusterResourceQuotaStrategy()
