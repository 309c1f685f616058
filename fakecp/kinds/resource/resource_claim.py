from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import go_values
from fakecp.kinds.resource import claim_status, device_claim
from fakecp.kinds.strategy import Strategy, age


class ResourceClaimStrategy(Strategy):
    returns_deleted = True
    subresources = {"status": claim_status.ClaimStatusRules()}

    def default(self, obj: Object) -> None:
        device_claim.default(obj["spec"])

    def prepare_create(self, obj: Object) -> None:
        device_claim.drop_disabled(obj["spec"])

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from device_claim.validate("spec", obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from field.immutable(
            "spec", *(go_values.internal("resource.v1.ResourceClaimSpec", o["spec"]) for o in (new, old))
        )
        yield from device_claim.validate("spec", new["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        status, deleted = obj["status"], meta.is_deleting(obj)
        allocated = "allocation" in status
        states = {
            "deleted": deleted,
            "pending": not allocated and not deleted,
            "allocated": allocated,
            "reserved": allocated and "reservedFor" in status,
        }
        return [meta.name(obj), ",".join(state for state, holds in states.items() if holds), age(obj, now)]


STRATEGY = ResourceClaimStrategy()
