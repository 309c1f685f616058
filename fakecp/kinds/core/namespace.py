from typing import Any

from fakecp.api import meta, names
from fakecp.api.meta import Object
from fakecp.kinds.strategy import StatusRules, Strategy, UpdateRules, age, text_at


class FinalizeRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        meta.carry_over(old, new, "status")


class NamespaceStrategy(Strategy):
    name_rule = staticmethod(names.dns_label)
    returns_deleted = True
    subresources = {"status": StatusRules(), "finalize": FinalizeRules()}
    selectable_fields = {"status.phase": text_at("status", "phase")}

    def default(self, obj: Object) -> None:
        obj["status"].setdefault("phase", "Active")
        if name := meta.name(obj):
            obj["metadata"].setdefault("labels", {})["kubernetes.io/metadata.name"] = name

    def prepare_create(self, obj: Object) -> None:
        self.default(obj)
        if "kubernetes" not in obj["spec"].setdefault("finalizers", []):
            obj["spec"]["finalizers"].append("kubernetes")

    def prepare_update(self, new: Object, old: Object) -> None:
        new["spec"] = old["spec"]

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["status"]["phase"], age(obj, now)]


STRATEGY = NamespaceStrategy()
