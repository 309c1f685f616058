from collections.abc import Iterable
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.core import persistent_volume
from fakecp.kinds.pod_spec import resources, scheduling
from fakecp.kinds.strategy import Strategy, age


class RuntimeClassStrategy(Strategy):
    create_on_update = True
    unconditional_update = False

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from checks.syntax("", obj, "handler", names.dns_label)
        yield from resources.validate_requirements("overhead", {"limits": meta.dig(obj, "overhead", "podFixed") or {}})
        placement = obj.get("scheduling", {})
        yield from metadata.validate_labels("scheduling.nodeSelector", placement.get("nodeSelector"))
        yield from scheduling.validate_tolerations("scheduling.tolerations.tolerations", placement.get("tolerations"))
        seen = []
        for at, toleration in checks.each("scheduling", placement, "tolerations"):
            if (identity := toleration | {"tolerationSeconds": None}) in seen:
                yield field.duplicate(at, go_values.internal("core.v1.Toleration", toleration))
            seen.append(identity)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        yield from field.immutable("handler", new["handler"], old["handler"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        for key in meta.dig(obj, "scheduling", "nodeSelector") or ():
            yield from persistent_volume.label_warnings("scheduling.nodeSelector", key)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), obj["handler"], age(obj, now)]


STRATEGY = RuntimeClassStrategy()
