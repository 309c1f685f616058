from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import go_values, metadata
from fakecp.kinds.resource import device_claim
from fakecp.kinds.strategy import Strategy, age


def _validate_spec(spec: Object) -> Errors:
    yield from metadata.validate_claim_template("spec.metadata", spec)
    yield from device_claim.validate("spec.spec", spec["spec"])


class ResourceClaimTemplateStrategy(Strategy):
    returns_deleted = True

    def default(self, obj: Object) -> None:
        device_claim.default(obj["spec"]["spec"])

    def prepare_create(self, obj: Object) -> None:
        device_claim.drop_disabled(obj["spec"]["spec"])

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        specs = (go_values.internal("resource.v1.ResourceClaimTemplateSpec", obj["spec"]) for obj in (new, old))
        yield from field.immutable("spec", *specs)
        yield from _validate_spec(new["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), age(obj, now)]


STRATEGY = ResourceClaimTemplateStrategy()
