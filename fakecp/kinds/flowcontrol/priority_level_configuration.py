import math
from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks
from fakecp.kinds.flowcontrol.flow_schema import ConditionRules
from fakecp.kinds.strategy import Strategy, age

_QUEUING = {"queues": 64, "handSize": 8, "queueLengthLimit": 50}
_MAX_QUEUES, _MAX_HASH_BITS = 10_000_000, 60


def _validate_queuing(path: str, queuing: Object) -> Errors:
    queues, hand = queuing["queues"], queuing["handSize"]
    if queuing["queueLengthLimit"] <= 0:
        yield field.invalid(f"{path}.queueLengthLimit", queuing["queueLengthLimit"], "must be positive")
    if queues <= 0:
        yield field.invalid(f"{path}.queues", queues, "must be positive")
    elif queues > _MAX_QUEUES:
        yield field.invalid(f"{path}.queues", queues, f"must not be greater than {_MAX_QUEUES}")
    if hand <= 0:
        yield field.invalid(f"{path}.handSize", hand, "must be positive")
    elif hand > queues:
        yield field.invalid(f"{path}.handSize", hand, f"should not be greater than queues ({queues})")
    elif math.log2(queues) * hand > _MAX_HASH_BITS:
        detail = f"required entropy bits of deckSize {queues} and handSize {hand} should not be greater than 60"
        yield field.invalid(f"{path}.handSize", hand, detail)


def _validate_shares(path: str, level: Object, in_between: Iterable[field.FieldError] = ()) -> Errors:
    if (shares := level["nominalConcurrencyShares"]) < 0:
        yield field.invalid(f"{path}.nominalConcurrencyShares", shares, "must be a non-negative integer")
    yield from in_between
    if not 0 <= (lendable := level["lendablePercent"]) <= 100:
        yield field.invalid(f"{path}.lendablePercent", lendable, "must be between 0 and 100, inclusive")


def _validate_limited(limited: Object) -> Errors:
    yield from _validate_shares("spec.limited", limited, _validate_response(limited["limitResponse"]))
    if (borrowing := limited.get("borrowingLimitPercent", 0)) < 0:
        yield field.invalid(
            "spec.limited.borrowingLimitPercent", borrowing, "if specified, must be a non-negative integer"
        )


def _validate_response(response: Object) -> Errors:
    path = "spec.limited.limitResponse"
    yield from checks.one_of(path, response, "type", ("Queue", "Reject"))
    if response["type"] == "Reject" and "queuing" in response:
        yield field.forbidden(f"{path}.queuing", "must be nil if limited.limitResponse.type is not Limited")
    elif response["type"] == "Queue" and "queuing" not in response:
        yield field.required(f"{path}.queuing", "must not be empty if limited.limitResponse.type is Limited")
    elif response["type"] == "Queue":
        yield from _validate_queuing(f"{path}.queuing", response["queuing"])


class PriorityLevelConfigurationStrategy(Strategy):
    generation_follows = ("spec",)
    subresources = {"status": ConditionRules()}

    def default(self, obj: Object) -> None:
        for name, shares in (("exempt", 0), ("limited", 30)):
            if (level := obj["spec"].get(name)) is not None:
                level.setdefault("lendablePercent", 0)
                if level.get("nominalConcurrencyShares") is None:
                    level["nominalConcurrencyShares"] = shares
        if queuing := meta.dig(obj, "spec", "limited", "limitResponse", "queuing"):
            queuing.update({name: queuing[name] or value for name, value in _QUEUING.items()})

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        spec = obj["spec"]
        if (meta.name(obj) == "exempt") != (spec["type"] == "Exempt"):
            yield field.invalid("spec.type", spec["type"], "must be 'Exempt' if and only if `name` is 'exempt'")
        yield from checks.one_of("spec", spec, "type", ("Exempt", "Limited"))
        if spec["type"] == "Exempt":
            if "limited" in spec:
                yield field.forbidden("spec.limited", "must be nil if the type is not Limited")
            if "exempt" in spec:
                yield from _validate_shares("spec.exempt", spec["exempt"])
        elif spec["type"] == "Limited":
            if "exempt" in spec:
                yield field.forbidden("spec.exempt", "must be nil if the type is Limited")
            if "limited" in spec:
                yield from _validate_limited(spec["limited"])
            else:
                yield field.required("spec.limited", "must not be empty when type is Limited")

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        limited = obj["spec"].get("limited", {})
        queuing = meta.dig(limited, "limitResponse", "queuing") or {}
        numbers = [
            limited.get("nominalConcurrencyShares", "<none>"),
            *(queuing.get(name, "<none>") for name in _QUEUING),
        ]
        return [meta.name(obj), obj["spec"]["type"], *numbers, age(obj, now)]


STRATEGY = PriorityLevelConfigurationStrategy()
