"""Validation of the list and map types that a CRD's schema declares."""

from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.apiextensions import internal
from fakecp.schema.structural import LIST_KEYS, LIST_TYPE, MAP_TYPE


def validate(path: str, schema: Object) -> Errors:
    list_type, items = schema.get(LIST_TYPE), schema.get("items")
    if MAP_TYPE in schema:
        yield from _must_be(path, schema, "type", "object", f"if {MAP_TYPE} is specified")
        if schema[MAP_TYPE] not in ("atomic", "granular"):
            yield field.not_supported(f"{path}.{MAP_TYPE}", schema[MAP_TYPE], ("atomic", "granular"))
    if list_type is not None:
        yield from _must_be(path, schema, "type", "array", f"if {LIST_TYPE} is specified")
    if list_type == "set" and schema.get("type") == "array" and isinstance(items, dict):
        yield from _validate_set_items(f"{path}.items", items)
    if list_type not in (None, "atomic", "set", "map"):
        yield field.not_supported(f"{path}.{LIST_TYPE}", list_type, ("atomic", "set", "map"))
    if LIST_KEYS in schema:
        yield from _must_be(path, schema, LIST_TYPE, "map", f"if {LIST_KEYS} is non-empty")
    if list_type == "map":
        yield from _validate_keys(path, schema)
    if list_type in ("set", "map") and isinstance(items, dict):
        if "nullable" in items:
            yield field.forbidden(f"{path}.items.nullable", f"cannot be nullable when {LIST_TYPE} is {list_type}")
        if list_type == "map":
            yield from _validate_key_presence(f"{path}.items", items, schema.get(LIST_KEYS, []))


def _must_be(path: str, schema: Object, keyword: str, wanted: str, why: str) -> Errors:
    at, detail = f"{path}.{keyword}", f"must be {wanted} {why}"
    if schema.get(keyword) != wanted:
        yield field.invalid(at, schema[keyword], detail) if keyword in schema else field.required(at, detail)


def _validate_set_items(path: str, items: Object) -> Errors:
    keyword, implied = {"array": (LIST_TYPE, "atomic"), "object": (MAP_TYPE, "")}.get(
        items.get("type", ""), ("", "atomic")
    )
    if items.get(keyword, implied) != "atomic":
        # Upstream shows the list type in both cases.
        yield field.invalid(
            f"{path}.{keyword}", items.get(LIST_TYPE), f"must be atomic as item of a list with {LIST_TYPE}=set"
        )


def _validate_keys(path: str, schema: Object) -> Errors:
    keys, items, why = schema.get(LIST_KEYS, []), schema.get("items"), f"{LIST_TYPE} is map"
    if not keys:
        yield field.required(f"{path}.{LIST_KEYS}", f"must not be empty if {why}")
    if items is None:
        yield field.required(f"{path}.items", f"must have a schema if {why}")
    elif isinstance(items, list):
        yield field.invalid(f"{path}.items", internal.items(items), f"must only have a single schema if {why}")
    elif items.get("type") != "object":
        yield field.invalid(f"{path}.items.type", items.get("type", ""), f"must be object if parent array's {why}")
    else:
        for index, key in enumerate(keys):
            if (declared := items.get("properties", {}).get(key)) is None:
                yield field.invalid(f"{path}.{LIST_KEYS}", keys, "entries must all be names of item properties")
            elif declared.get("type") in ("array", "object"):
                detail = f"must be a scalar type if parent array's {why}"
                yield field.invalid(f"{path}.items.properties[{key}].type", "object", detail)
            if key in keys[:index]:
                yield field.invalid(f"{path}.{LIST_KEYS}", keys, "must not contain duplicate entries")


def _validate_key_presence(path: str, items: Object, keys: list[str]) -> Errors:
    because = f"this property is in {LIST_KEYS}, so it"
    for key in keys:
        if (declared := items.get("properties", {}).get(key)) is None:
            continue
        if key not in items.get("required", ()) and "default" not in declared:
            yield field.required(
                f"{path}.properties[{key}].default", f"{because} must have a default or be a required property"
            )
        if "nullable" in declared:
            yield field.forbidden(f"{path}.properties[{key}].nullable", f"{because} cannot be nullable")
