from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.strategy import Strategy, age

_DEFAULTS = {
    "attachRequired": True,
    "podInfoOnMount": False,
    "storageCapacity": False,
    "fsGroupPolicy": "ReadWriteOnceWithFSType",
    "requiresRepublish": False,
    "seLinuxMount": False,
}


def _validate_spec(spec: Object) -> Errors:
    yield from checks.one_of("spec", spec, "fsGroupPolicy", ("File", "None", "ReadWriteOnceWithFSType"))
    audiences = set()
    for at, request in checks.each("spec", spec, "tokenRequests"):
        if request["audience"] in audiences:
            yield field.duplicate(f"{at}.audience", request["audience"])
        elif not 600 <= (seconds := request.get("expirationSeconds", 600)) <= 2**32:
            bound = "less than 10 minutes" if seconds < 600 else "larger than 2^32 seconds"
            yield field.invalid(f"{at}.expirationSeconds", seconds, f"may not specify a duration {bound}")
        audiences.add(request["audience"])
    for mode in spec["volumeLifecycleModes"]:
        if mode not in ("Persistent", "Ephemeral"):
            yield field.not_supported("spec.volumeLifecycleModes", mode, ("Persistent", "Ephemeral"))


class CSIDriverStrategy(Strategy):
    returns_deleted = True
    unconditional_update = False

    def default(self, obj: Object) -> None:
        obj["spec"] = _DEFAULTS | {"volumeLifecycleModes": ["Persistent"]} | obj["spec"]

    def prepare_create(self, obj: Object) -> None:
        obj["spec"].pop("nodeAllocatableUpdatePeriodSeconds", None)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.prepare_create(new)
        if new["spec"] != old["spec"]:
            new["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        after, before = new["spec"], old["spec"]
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(after)
        # The misspelt path is upstream's.
        yield from field.immutable("spec.attachedRequired", after["attachRequired"], before["attachRequired"])
        yield from field.immutable(
            "spec.volumeLifecycleModes", after["volumeLifecycleModes"], before["volumeLifecycleModes"]
        )

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        audiences = [request["audience"] for request in spec.get("tokenRequests", ())]
        return [
            meta.name(obj),
            *(spec[name] for name in ("attachRequired", "podInfoOnMount", "storageCapacity")),
            ",".join(audiences) if audiences else "<unset>",
            spec["requiresRepublish"],
            ",".join(spec["volumeLifecycleModes"]),
            age(obj, now),
        ]


STRATEGY = CSIDriverStrategy()
