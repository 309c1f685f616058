"""Validation of a custom object against its CRD's OpenAPI schema."""

from typing import Any

from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def validate(schema: Object, value: Any, path: str = "") -> Errors:
    found, wanted = _TYPES.get(type(value), "null"), schema.get("type")
    if value is None and schema.get("nullable"):
        return
    if wanted and wanted != found and (wanted, found) != ("number", "integer"):
        yield field.type_invalid(path, found, f'{path} in body must be of type {wanted}: "{found}"')
        return
    if "enum" in schema and value not in schema["enum"]:
        yield field.not_supported(path, value, map(str, schema["enum"]))
    if found in ("integer", "number") and value < schema.get("minimum", value):
        yield field.invalid(path, value, f"{path} in body should be greater than or equal to {schema['minimum']}")
    if found == "array":
        if len(value) > schema.get("maxItems", len(value)):
            yield field.too_many(path, len(value), schema["maxItems"])
        for index, item in enumerate(value):
            yield from validate(schema.get("items", {}), item, f"{path}[{index}]")
    if found == "object":
        prefix = f"{path}." if path else ""
        for name, inner in schema.get("properties", {}).items():
            if name in value:
                yield from validate(inner, value[name], prefix + name)
        yield from (field.required(prefix + name) for name in schema.get("required", ()) if name not in value)
