from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.strategy import Strategy, age


def _validate_spec(spec: Object) -> Errors:
    if spec.get("leaseDurationSeconds", 1) <= 0:
        yield field.invalid("spec.leaseDurationSeconds", spec["leaseDurationSeconds"], "must be greater than 0")
    yield from field.non_negative("spec.leaseTransitions", spec.get("leaseTransitions"))


class LeaseStrategy(Strategy):
    create_on_update = True
    unconditional_update = False

    def prepare_create(self, obj: Object) -> None:
        # Coordinated leader election is off by default, and its fields are dropped.
        meta.carry_over({}, obj["spec"], "strategy", "preferredHolder")

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["spec"].get("holderIdentity", ""), age(obj, now)]


STRATEGY = LeaseStrategy()
