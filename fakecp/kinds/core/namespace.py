from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.strategy import StatusRules, Strategy, UpdateRules, age, text_at


class FinalizeRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        meta.carry_over(old, new, "status")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        for at, finalizer in checks.each("spec", new["spec"], "finalizers"):
            yield from _validate_finalizer(at, finalizer)


class NamespaceStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        wanted, stamp = ("Terminating", "not empty") if meta.is_deleting(new) else ("Active", "empty")
        if (phase := new["status"]["phase"]) != wanted:
            yield field.invalid("status.Phase", phase, f"may only be '{wanted}' if `deletionTimestamp` is {stamp}")


class NamespaceStrategy(Strategy):
    name_rule = staticmethod(names.dns_label)
    returns_deleted = True
    subresources = {"status": NamespaceStatusRules(), "finalize": FinalizeRules()}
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

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        for finalizer in obj["spec"].get("finalizers", ()):
            yield from _validate_finalizer("spec.finalizers", finalizer)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["status"]["phase"], age(obj, now)]


def _validate_finalizer(path: str, name: str) -> Errors:
    yield from field.each_invalid(path, name, names.qualified_name(name))
    yield from metadata.validate_standard_finalizer(path, name)


STRATEGY = NamespaceStrategy()
