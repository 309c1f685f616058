"""Whether a schema is structural: every field has a type, and allOf, anyOf, oneOf and not only restrict values."""

from collections.abc import Iterator

from fakecp.api import field
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.gocompat import patterns
from fakecp.schema.structural import EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, RULES

_ROOT, _ITEM, _FIELD = "at the root", "for specified array items", "for specified object fields"
_INTEGER_OR_STRING = [{"type": "integer"}, {"type": "string"}]
_NOT_NESTED = {
    "empty": ("type", "title", "description", LIST_KEYS, RULES),
    "undefined": ("additionalProperties", "default", LIST_TYPE, MAP_TYPE),
    "false": ("nullable", PRESERVE, EMBEDDED, INT_OR_STRING),
}


def validate(path: str, schema: Object) -> list[FieldError]:
    return sorted([*_invariants(path, schema, _ROOT), *_completeness(path, schema, path, schema)], key=str)


def alternatives(path: str, schema: Object) -> Iterator[tuple[str, Object]]:
    if "not" in schema:
        yield f"{path}.not", schema["not"]
    for keyword in ("allOf", "oneOf", "anyOf"):
        for index, inner in enumerate(schema.get(keyword, ())):
            yield f"{path}.{keyword}[{index}]", inner


def _invariants(path: str, schema: Object, level: str) -> Errors:
    kind, additional = schema.get("type", ""), schema.get("additionalProperties")
    if "items" in schema:
        yield from _invariants(f"{path}.items", schema["items"], _ITEM)
    elif kind == "array":
        yield field.required(f"{path}.items", "must be specified")
    for name, inner in schema.get("properties", {}).items():
        yield from _invariants(f"{path}.properties[{name}]", inner, _FIELD)
    if isinstance(additional, dict):
        yield from _invariants(f"{path}.additionalProperties", additional, _FIELD)
    for keyword in (PRESERVE, EMBEDDED):
        if INT_OR_STRING in schema and keyword in schema:
            yield field.invalid(f"{path}.{keyword}", True, f"must be false if {INT_OR_STRING} is true")
    yield from _restrictions(path, schema, (f"{path}.anyOf", f"{path}.allOf[0].anyOf"))
    if EMBEDDED in schema:
        yield from _embedded(path, schema)
    elif not kind and INT_OR_STRING not in schema and PRESERVE not in schema:
        yield field.required(f"{path}.type", f"must not be empty {level}")
    if level == _ROOT:
        yield from _root(path, schema)
    if level == _ROOT or EMBEDDED in schema:
        for name, wanted in (("kind", "string"), ("apiVersion", "string"), ("metadata", "object")):
            found = schema.get("properties", {}).get(name, {"type": wanted}).get("type", "")
            if found != wanted:
                yield field.invalid(f"{path}.properties[{name}].type", found, f"must be {wanted}")


def _embedded(path: str, schema: Object) -> Errors:
    if (kind := schema.get("type", "")) != "object":
        detail = f"must be object if {EMBEDDED} is true"
        yield field.invalid(f"{path}.type", kind, detail) if kind else field.required(f"{path}.type", detail)
    if "additionalProperties" in schema:
        yield field.forbidden(f"{path}.additionalProperties", f"must not be used if {EMBEDDED} is set")
    if PRESERVE not in schema and "properties" not in schema:
        yield field.required(f"{path}.properties", f"must not be empty if {EMBEDDED} is true without {PRESERVE}")


def _root(path: str, schema: Object) -> Errors:
    if "additionalProperties" in schema:
        yield field.forbidden(f"{path}.additionalProperties", "must not be used at the root")
    if schema.get("type", "object") != "object":
        yield field.invalid(f"{path}.type", schema["type"], "must be object at the root")
    metadata = schema.get("properties", {}).get("metadata", {})
    other_keywords = metadata.keys() - {"type", "default", "properties", "example", "externalDocs"}
    if other_keywords or metadata.get("properties", {}).keys() - {"name", "generateName"}:
        detail = "must not specify anything other than name and generateName, but metadata is implicitly specified"
        yield field.forbidden(f"{path}.properties[metadata]", detail)


def _restrictions(path: str, schema: Object, may_name_types: tuple[str, ...]) -> Errors:
    """`may_name_types` are the places where `anyOf: [integer, string]` is let through."""
    exempt = f"{path}.anyOf" in may_name_types and schema.get("anyOf") == _INTEGER_OR_STRING
    for at, inner in alternatives(path, schema):
        if not (exempt and at.startswith(f"{path}.anyOf")):
            yield from _nested(at, inner, may_name_types)
    try:
        if "pattern" in schema:
            patterns.compiled(schema["pattern"])
    except ValueError as error:
        yield field.invalid(
            f"{path}.pattern", schema["pattern"], f"must be a valid regular expression, but isn't: {error}"
        )


def _nested(path: str, schema: Object, may_name_types: tuple[str, ...]) -> Errors:
    yield from _restrictions(path, schema, may_name_types)
    if "items" in schema:
        yield from _nested(f"{path}.items", schema["items"], ())
    for name, inner in schema.get("properties", {}).items():
        yield from _nested(f"{path}.properties[{name}]", inner, ())
    for wanted, keywords in _NOT_NESTED.items():
        for keyword in keywords:
            if keyword in schema:
                yield field.forbidden(f"{path}.{keyword}", f"must be {wanted} to be structural")
    if "metadata" in schema.get("properties", {}):
        yield field.forbidden(f"{path}.properties[metadata]", "must not be specified in a nested context")


def _completeness(path: str, schema: Object, within: str, restriction: Object) -> Errors:
    """What the alternatives at the root restrict must also be declared outside of them."""
    for at, inner in alternatives(within, restriction):
        yield from _declared(path, schema, at, inner)


def _declared(path: str, schema: Object | None, within: str, restriction: Object) -> Errors:
    if schema is None:
        yield field.required(path, f"because it is defined in {within}")
        return
    yield from _completeness(path, schema, within, restriction)
    if "items" in restriction:
        yield from _declared(f"{path}.items", schema.get("items"), f"{within}.items", restriction["items"])
    for name, inner in restriction.get("properties", {}).items():
        step = f".properties[{name}]"
        yield from _declared(path + step, schema.get("properties", {}).get(name), within + step, inner)
