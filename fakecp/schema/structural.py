"""Pruning and defaulting by a CRD's structural schema."""

from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.schema import builtin, decode
from fakecp.schema.node import ANY

PRESERVE = "x-kubernetes-preserve-unknown-fields"


class CustomShape:
    def __init__(self, schema: Object) -> None:
        self.schema = schema
        self.node = ANY

    def decode(self, value: Any) -> tuple[Object, list[str]]:
        metadata, stray = decode.decode(builtin.struct(f"{builtin.META}.ObjectMeta"), value.get("metadata") or {})
        unknown = [f"metadata.{path}" for path in stray]
        content = {name: item for name, item in value.items() if name not in ("kind", "apiVersion", "metadata")}
        return _pruned(self.schema, content, "", unknown) | {"metadata": metadata}, unknown


def _pruned(schema: Object, value: Any, path: str, unknown: list[str]) -> Any:
    if isinstance(value, list):
        items = schema.get("items", {PRESERVE: True})
        return [_pruned(items, item, f"{path}[{index}]", unknown) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    properties, additional = schema.get("properties", {}), schema.get("additionalProperties")
    result = {}
    for name, item in value.items():
        inner_path = f"{path}.{name}" if path else name
        inner = properties.get(name, additional if isinstance(additional, dict) else None)
        if inner is None and (schema.get(PRESERVE) or additional):
            result[name] = meta.clone(item)
        elif inner is None:
            unknown.append(inner_path)
        elif item is not None or inner.get("nullable"):
            result[name] = _pruned(inner, item, inner_path, unknown)
    for name, inner in properties.items():
        if name not in result and "default" in inner:
            result[name] = _pruned(inner, inner["default"], "", [])
    return result
