from collections.abc import Iterable

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.core import persistent_volume
from fakecp.kinds.strategy import Strategy


class CSIStorageCapacityStrategy(Strategy):
    unconditional_update = False

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from metadata.validate_selector("nodeTopology", obj.get("nodeTopology"))
        yield from checks.syntax("", obj, "storageClassName", names.dns_subdomain)
        yield from checks.non_negative_quantity("capacity", obj.get("capacity", "0"))

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        yield from field.immutable("nodeTopology", *(go_values.selector(obj.get("nodeTopology")) for obj in (new, old)))
        yield from field.immutable("storageClassName", new["storageClassName"], old["storageClassName"])

    def create_warnings(self, obj: Object) -> Iterable[str]:
        selector = obj.get("nodeTopology", {})
        for at, expression in checks.each("nodeTopology", selector, "matchExpressions"):
            yield from persistent_volume.label_warnings(f"{at}.key", expression["key"])
        for key in selector.get("matchLabels", ()):
            yield from persistent_volume.label_warnings(f"nodeTopology.matchLabels.{key}", key)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self.create_warnings(new)


STRATEGY = CSIStorageCapacityStrategy()
