from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.strategy import Strategy, age

MAX_BYTES = 1024 * 1024


def decoded_size(encoded: str) -> int:
    return len(encoded.rstrip("=")) * 3 // 4


def frozen(new: Object, old: Object, *sections: str) -> Errors:
    for name in ("immutable", *sections) if old.get("immutable") else ():
        if new.get(name) != old.get(name):
            yield field.forbidden(name, "field is immutable when `immutable` is set")


class ConfigMapStrategy(Strategy):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        text, binary, size = obj.get("data", {}), obj.get("binaryData", {}), 0
        for key, value in text.items():
            yield from field.each_invalid(f"data[{key}]", key, names.config_key(key))
            if key in binary:
                yield field.invalid(f"data[{key}]", key, "duplicate of key present in binaryData")
            size += len(value.encode())
        for key, value in binary.items():
            yield from field.each_invalid(f"binaryData[{key}]", key, names.config_key(key))
            size += decoded_size(value)
        if size > MAX_BYTES:
            yield field.too_long("[]", MAX_BYTES)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from frozen(new, old, "data", "binaryData")
        yield from self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), len(obj.get("data", ())) + len(obj.get("binaryData", ())), age(obj, now)]


STRATEGY = ConfigMapStrategy()
