"""Validation of the defaults in a CRD's schema: each must be a value that the schema accepts."""

from typing import Any

from fakecp.api import field
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.gocompat import go_values
from fakecp.kinds.apiextensions import embedded
from fakecp.schema import json_schema, structural
from fakecp.schema.structural import EMBEDDED, RULES, EmbeddedError


def validate(path: str, schema: Object) -> Errors:
    return _walk(path, schema | {EMBEDDED: True}, ())


def _walk(path: str, schema: Object, in_metadata: tuple[str | int, ...]) -> Errors:
    """`in_metadata` is the way from a resource's root, once that leads into its apiVersion, kind or metadata."""
    if "default" in schema:
        at, value = f"{path}.default", schema["default"]
        if in_metadata:
            problems = list(_validate_as_metadata(at, value, in_metadata))
        else:
            pruner = structural.Pruner(keeps_null=lambda _: True)
            problems = list(_validate_embedded(at, schema, value, pruner))
            if pruner.unknown:
                yield field.invalid(at, go_values.sorted_keys(value), "must not have unknown fields")
        yield from problems or json_schema.validate(schema, value, at) or _validate_by_rules(at, schema, value)
    if "items" in schema:
        yield from _walk(f"{path}.items", schema["items"], in_metadata and (*in_metadata, 0))
    for name, inner in schema.get("properties", {}).items():
        inside = in_metadata or (EMBEDDED in schema and name in structural.META_FIELDS)
        yield from _walk(f"{path}.properties[{name}]", inner, (*in_metadata, name) if inside else ())


def _validate_by_rules(path: str, schema: Object, value: Any) -> list[FieldError]:
    if not any(RULES in inner for inner in structural.subschemas(schema)):
        return []
    from fakecp.schema.rules import Validator

    validator = Validator(schema)
    return validator.validate(value, value, path, ratchet=False).errors or validator.validate(value, path=path).errors


def _validate_embedded(path: str, schema: Object, value: Any, pruner: structural.Pruner) -> Errors:
    try:
        yield from embedded.validate(schema, pruner.copy(schema, value, path), path)
    except EmbeddedError as error:
        yield error.problem


def _validate_as_metadata(path: str, default: Any, way: tuple[str | int, ...]) -> Errors:
    value = default
    for step in reversed(way):
        value = [value] if step == 0 else {step: value}
    resource = {"apiVersion": "validation/v1", "kind": "Validation"} | value
    if problems := list(_validate_embedded("", {EMBEDDED: True}, resource, structural.Pruner())):
        detail = f"must result in valid metadata: {field.aggregate(problems)}"
        yield field.invalid(path, go_values.sorted_keys(default), detail)
