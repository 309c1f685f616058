"""Validation of the OpenAPI schema in a CRD."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from fakecp.api import field
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.kinds.apiextensions import defaults, internal, list_types, structure
from fakecp.schema import structural
from fakecp.schema.structural import EMBEDDED, LIST_TYPE, PRESERVE, RULES

if TYPE_CHECKING:
    from fakecp.kinds.apiextensions.rule_checks import Compilation

_TYPES = ("array", "boolean", "integer", "number", "object", "string")
_UNSUPPORTED = ("id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref")
_BESIDE_STATUS = """Description Type Format Title Maximum ExclusiveMaximum Minimum ExclusiveMinimum MaxLength MinLength
    Pattern MaxItems MinItems UniqueItems MultipleOf Required Items Properties ExternalDocs Example
    XPreserveUnknownFields XValidations""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Place:
    """Where in the whole schema one of its parts lies."""

    path: str
    is_root: bool = False
    in_metadata: bool = False
    no_defaults: str = ""
    """Why a default is not allowed here."""
    uncorrelatable: str = ""
    """The path of the outermost list whose items cannot be matched with their old values."""
    repeats: int | None = 1
    """How often a value can occur in one object; None if nothing bounds that."""


def validate(path: str, schema: Object, *, has_status: bool, unchanged: bool) -> Errors:
    """A schema that an update leaves unchanged may keep rules that are too costly."""
    problems, root = list(_validate_root(path, schema, has_status)), Place(path, is_root=True)
    if unusable := next(_unusable(schema), ""):
        yield from problems + _walk(schema, root, None, []) or [field.invalid(path, "", unusable)]
        return
    fundamental = structure.validate(path, schema) or list(defaults.validate(path, schema))
    compilation, of_rules = None, list[FieldError]()
    if not fundamental and any(RULES in inner for inner in structural.subschemas(schema)):
        from fakecp.kinds.apiextensions import rule_checks

        compilation = rule_checks.Compilation(limits_each_rule=not unchanged)
    yield from problems + fundamental + _walk(schema, root, compilation, of_rules)
    yield from of_rules
    if compilation:
        yield from compilation.validate_total(path)


def _validate_root(path: str, schema: Object, has_status: bool) -> Errors:
    if has_status and schema.get("type", "object") != "object":
        detail = 'only "object" is allowed as the type at the root of the schema if the status subresource is enabled'
        yield field.invalid(f"{path}.type", schema["type"], detail)
    elif has_status and any(internal.go_name(keyword) not in _BESIDE_STATUS for keyword in schema):
        allowed = f"only [{' '.join(_BESIDE_STATUS)}] fields are allowed at the root of the schema"
        yield field.invalid(path, internal.schema(schema), f"{allowed} if the status subresource is enabled")
    if "nullable" in schema:
        yield field.forbidden(f"{path}.nullable", "nullable cannot be true at the root")


def _unusable(schema: Object) -> Iterator[str]:
    """Why the schema cannot even be tested for being structural."""
    for keyword in ("$schema", *_UNSUPPORTED):
        if keyword in schema:
            yield f"OpenAPIV3Schema '{keyword.replace('$s', 's')}' is not supported"
    if isinstance(schema.get("items"), list):
        yield "OpenAPIV3Schema 'items' must be a schema, but is an array"
    if schema.get(PRESERVE) is False:
        yield f"internal error: '{PRESERVE}' must be true or undefined"
    for inner, _ in _parts(schema, Place("")):
        yield from _unusable(inner)


def _parts(schema: Object, place: Place) -> Iterator[tuple[Object, Place]]:
    path, here = place.path, replace(place, is_root=False)

    def repeated(limit: str) -> int | None:
        return None if place.repeats is None or limit not in schema else place.repeats * max(schema[limit], 0)

    if isinstance(additional := schema.get("additionalProperties"), dict):
        why = "inside additionalProperties applying to object metadata" if place.in_metadata else place.no_defaults
        yield (
            additional,
            replace(here, path=f"{path}.additionalProperties", no_defaults=why, repeats=repeated("maxProperties")),
        )
    for name, inner in schema.get("properties", {}).items():
        there = replace(here, path=f"{path}.properties[{name}]")
        if name in structural.META_FIELDS and (place.is_root or EMBEDDED in schema):
            there = replace(
                there, in_metadata=True, no_defaults=f"in top-level {name}" if place.is_root else place.no_defaults
            )
        yield inner, there
    for at, inner in structure.alternatives(path, schema):
        yield inner, replace(here, path=at)
    if isinstance(items := schema.get("items"), dict):
        outermost = place.uncorrelatable or ("" if schema.get(LIST_TYPE) == "map" else path)
        yield items, replace(here, path=f"{path}.items", uncorrelatable=outermost, repeats=repeated("maxItems"))


def _walk(
    schema: Object, place: Place, compilation: Compilation | None, of_rules: list[FieldError]
) -> list[FieldError]:
    """Rules are compiled only where all below them is sound, and their errors are kept apart."""
    problems = list(_validate_keywords(schema, place))
    for inner, there in _parts(schema, place):
        problems += _walk(inner, there, compilation, of_rules)
    if schema.get(PRESERVE) is False:
        problems.append(field.invalid(f"{place.path}.{PRESERVE}", False, "must be true or undefined"))
    problems += list_types.validate(place.path, schema)
    if RULES in schema:
        from fakecp.kinds.apiextensions import rule_checks

        problems += rule_checks.validate_form(place.path, schema)
        if compilation and not problems:
            whole = schema | {EMBEDDED: True} if place.is_root else schema
            of_rules += compilation.validate(place.path, whole, place.repeats, place.uncorrelatable)
    return problems


def _validate_keywords(schema: Object, place: Place) -> Errors:
    path = place.path
    if schema.get("type", "object") not in _TYPES:
        yield field.not_supported(f"{path}.type", schema["type"], _TYPES)
    if "default" in schema and place.no_defaults:
        yield field.forbidden(f"{path}.default", f"must not be set {place.no_defaults}")
    for keyword in _UNSUPPORTED:
        if keyword in schema:
            yield field.forbidden(f"{path}.{keyword}", f"{keyword} is not supported")
    if schema.get("type") == "null":
        yield field.forbidden(f"{path}.type", "type cannot be set to null, use nullable as an alternative")
    if isinstance(schema.get("items"), list):
        yield field.forbidden(f"{path}.items", "items must be a schema object and not an array")
    if place.in_metadata and EMBEDDED in schema:
        yield field.forbidden(f"{path}.{EMBEDDED}", "must not be used inside of resource meta")
    if "uniqueItems" in schema:
        detail = "uniqueItems cannot be set to true since the runtime complexity becomes quadratic"
        yield field.forbidden(f"{path}.uniqueItems", detail)
    if "properties" in schema and schema.get("additionalProperties", True) is not True:
        yield field.forbidden(
            f"{path}.additionalProperties", "additionalProperties and properties are mutual exclusive"
        )
