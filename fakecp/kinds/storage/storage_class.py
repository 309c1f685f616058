from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.core import persistent_volume
from fakecp.kinds.storage import parameters
from fakecp.kinds.strategy import Strategy, age

_DEFAULT_MARKS = ("storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")


def _validate_topologies(obj: Object) -> Errors:
    # Upstream starts with one blank for each term, so an empty term repeats them all.
    earlier: list[dict[str, set[str]]] = [{}] * len(obj.get("allowedTopologies", ()))
    for path, term in checks.each("", obj, "allowedTopologies"):
        values_by_key: dict[str, set[str]] = {}
        for at, requirement in checks.each(path, term, "matchLabelExpressions"):
            yield from checks.present(at, requirement, "values")
            values: set[str] = set()
            for inner, value in checks.each(at, requirement, "values"):
                yield from checks.repeated(inner, value, values)
            yield from checks.syntax(at, requirement, "key", names.qualified_name)
            if requirement["key"] in values_by_key:
                yield field.duplicate(f"{at}.key", requirement["key"])
            values_by_key[requirement["key"]] = values
        for _ in range(earlier.count(values_by_key)):
            yield field.duplicate(f"{path}.matchLabelExpressions", "")
        earlier.append(values_by_key)


class StorageClassStrategy(Strategy):
    returns_deleted = True

    def default(self, obj: Object) -> None:
        obj.setdefault("reclaimPolicy", "Delete")
        obj.setdefault("volumeBindingMode", "Immediate")

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        lowered = {"provisioner": obj["provisioner"].lower()}
        yield from checks.required_syntax("", lowered, "provisioner", names.qualified_name)
        yield from parameters.validate(obj.get("parameters", {}))
        if obj["reclaimPolicy"]:
            yield from checks.one_of("", obj, "reclaimPolicy", ("Delete", "Retain"))
        yield from checks.one_of("", obj, "volumeBindingMode", ("Immediate", "WaitForFirstConsumer"))
        yield from _validate_topologies(obj)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        for name in ("parameters", "provisioner", "reclaimPolicy"):
            if new.get(name) != old.get(name):
                yield field.forbidden(name, f"updates to {name} are forbidden.")
        yield from field.immutable("volumeBindingMode", new["volumeBindingMode"], old["volumeBindingMode"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        for path, term in checks.each("", obj, "allowedTopologies"):
            for at, requirement in checks.each(path, term, "matchLabelExpressions"):
                yield from persistent_volume.label_warnings(f"{at}.key", requirement["key"])

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        is_default = any(meta.annotations(obj).get(mark) == "true" for mark in _DEFAULT_MARKS)
        return [
            meta.name(obj) + " (default)" * is_default,
            obj["provisioner"],
            obj["reclaimPolicy"],
            obj["volumeBindingMode"],
            obj.get("allowVolumeExpansion", False),
            age(obj, now),
        ]


STRATEGY = StorageClassStrategy()
