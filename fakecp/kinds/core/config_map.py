from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.strategy import Strategy, age


class ConfigMapStrategy(Strategy):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        for section in ("data", "binaryData"):
            for key in obj.get(section, ()):
                yield from field.each_invalid(f"{section}[{key}]", key, names.config_key(key))

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        for name in ("immutable", "data", "binaryData") if old.get("immutable") else ():
            if new.get(name) != old.get(name):
                yield field.forbidden(name, "field is immutable when `immutable` is set")
        yield from self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj.get("data", ())) + len(obj.get("binaryData", ())), age(obj, now)]


STRATEGY = ConfigMapStrategy()
