"""Validation of a custom object against its CRD's OpenAPI schema.

Given the old value, it ratchets: what has not changed may stay invalid.
"""

from collections import Counter
from typing import Any

from fakecp.api import field
from fakecp.api.field import Errors, FieldError, quote
from fakecp.api.meta import Object
from fakecp.gocompat import formats, go_values, patterns
from fakecp.schema import structural
from fakecp.schema.structural import ABSENT, INT_OR_STRING, LIST_KEYS, LIST_TYPE

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
_GO_FORMATS = {"integer": "int64", "number": "float64"}
_COMBINATIONS = frozenset({"anyOf", "oneOf", "allOf", "not"})


def validate(schema: Object, value: Any, root: str = "", old: Any = ABSENT) -> list[FieldError]:
    """`root` is the path of the value. Messages leave it out, as upstream's do."""
    check = _Check(root)
    check.value(schema, value, "", old)
    return list(dict.fromkeys(check.errors))


def validate_list_types(schema: Object, value: Any, path: str = "") -> Errors:
    """Sets and keyed lists hold nothing twice."""
    if type(value) is list and schema.get(LIST_TYPE) in ("set", "map"):
        yield from _duplicates(schema, value, path)
    for inner, item, at, _ in structural.children(schema, value, path):
        if type(item) in (dict, list):
            yield from validate_list_types(inner, item, at)


def _duplicates(schema: Object, items: list[Any], path: str) -> Errors:
    if schema[LIST_TYPE] == "map":
        for index, item in enumerate(items):
            if item is not None and type(item) is not dict:
                yield field.invalid(f"{path}[{index}]", item, "must be an object for an array of list-type map")
                return
        items = [{key: item[key] for key in schema[LIST_KEYS] if key in (item or ())} for item in items]
    seen: Counter[str] = Counter()
    for index, text in enumerate(map(go_values.canonical, items)):
        seen[text] += 1
        if seen[text] == 2:
            yield field.duplicate(f"{path}[{index}]", go_values.sorted_keys(items[index]))


class _Check:
    def __init__(self, root: str) -> None:
        self.root = root
        self.errors: list[FieldError] = []
        self.visited = 0
        """Of several alternatives that fail, the one that got furthest is reported."""

    def value(self, schema: Object, value: Any, name: str, old: Any = ABSENT) -> None:
        self.visited += 1
        known = len(self.errors)
        found = _TYPES.get(type(value), "null")
        if schema.get("type") != found:
            self._type(schema, found, name)
        if value is not None and not _COMBINATIONS.isdisjoint(schema):
            self._combinations(schema, value, name)
        if found == "string":
            self._string(schema, value, name)
        elif found in _GO_FORMATS:
            self._number(schema, value, name)
        elif found == "array":
            self._array(schema, value, name, old)
        if "enum" in schema:
            self._enum(schema["enum"], value, name)
        if found == "object":
            self._object(schema, value, name, old)
        if len(self.errors) > known and old is not ABSENT and go_values.canonical(old) == go_values.canonical(value):
            del self.errors[known:]

    def _path(self, name: str) -> str:
        return structural.join(self.root, name)

    def _invalid(self, name: str, value: Any, should: str) -> None:
        self.errors.append(field.invalid(self._path(name), value, f"{name} in body should {should}"))

    def _wrong_type(self, name: str, wanted: str, found: str) -> None:
        detail = f"{name} in body must be of type {wanted}: {quote(found)}"
        self.errors.append(field.type_invalid(self._path(name), found, detail))

    def _type(self, schema: Object, found: str, name: str) -> None:
        wanted = ["integer", "string"] if INT_OR_STRING in schema else [schema["type"]] if "type" in schema else []
        if not wanted or found in wanted or (found == "integer" and "number" in wanted):
            return
        if found == "null" and "nullable" in schema:
            return
        if found == "null" or not formats.check_for(schema.get("format", "")):
            self._wrong_type(name, ",".join(wanted), found)
        elif found not in ("string", "array"):
            self._wrong_type(name, schema["format"], _GO_FORMATS.get(found, ""))
        elif wanted[0] in _GO_FORMATS:
            self._wrong_type(name, ",".join(wanted), found)

    def _enum(self, allowed: list[Any], value: Any, name: str) -> None:
        if value is None or not any(one == value and (type(one) is bool) == (type(value) is bool) for one in allowed):
            listed = [one if isinstance(one, str) else go_values.canonical(one) for one in allowed]
            self.errors.append(field.not_supported(self._path(name), go_values.sorted_keys(value), listed))

    def _string(self, schema: Object, value: str, name: str) -> None:
        if len(value) > schema.get("maxLength", len(value)):
            self.errors.append(field.too_long(self._path(name), schema["maxLength"]))
        elif len(value) < schema.get("minLength", 0):
            self._invalid(name, value, f"be at least {schema['minLength']} chars long")
        elif "pattern" in schema and not patterns.matches(schema["pattern"], value):
            self._invalid(name, value, f"match '{schema['pattern']}'")
        if "format" in schema and (accepts := formats.check_for(schema["format"])) and not accepts(value):
            self._wrong_type(name, schema["format"], value)

    def _number(self, schema: Object, value: float, name: str) -> None:
        # Upstream cuts the limits down to integers when the value is one.
        like_value = type(value)
        if "multipleOf" in schema:
            factor = like_value(schema["multipleOf"])
            if factor <= 0:
                detail = f"factor MultipleOf declared for {name} must be positive: {go_values.text(factor)}"
                self.errors.append(field.invalid(self._path(name), factor, detail))
            elif not _is_multiple(value, factor):
                self._invalid(name, value, f"be a multiple of {go_values.text(factor)}")
        for bound, sign, relation in (("minimum", -1, "greater than"), ("maximum", 1, "less than")):
            if bound in schema:
                limit, exclusive = like_value(schema[bound]), schema.get(f"exclusive{bound.title()}")
                if sign * value > sign * limit or (exclusive and value == limit):
                    or_equal = "" if exclusive else " or equal to"
                    self._invalid(name, value, f"be {relation}{or_equal} {go_values.text(limit)}")

    def _array(self, schema: Object, value: list[Any], name: str, old: Any) -> None:
        for items, item, at, before in structural.children(schema, value, name, old):
            self.value(items, item, at, before)
        if len(value) < schema.get("minItems", 0):
            self._invalid(name, len(value), f"have at least {schema['minItems']} items")
        if len(value) > schema.get("maxItems", len(value)):
            self.errors.append(field.too_many(self._path(name), len(value), schema["maxItems"]))

    def _object(self, schema: Object, value: Object, name: str, old: Any) -> None:
        if len(value) < schema.get("minProperties", 0):
            self._invalid(name, len(value), f"have at least {schema['minProperties']} properties")
        if len(value) > schema.get("maxProperties", len(value)):
            self.errors.append(field.too_many(self._path(name), len(value), schema["maxProperties"]))
        prefix, before = f"{name}." if name else "", old if type(old) is dict else {}
        for key, item in value.items():
            if (inner := structural.child(schema, key)) is not None:
                self.value(inner, item, prefix + key, before.get(key, ABSENT))
            elif schema.get("additionalProperties") is False:
                self.errors.append(
                    field.invalid(self._path(name), key, f"{name}.{key} in body is a forbidden property")
                )
        for key in schema.get("required", ()):
            if key not in value:
                self.errors.append(field.required(self._path(prefix + key)))

    def _combinations(self, schema: Object, value: Any, name: str) -> None:
        def attempts(alternatives: list[Object]) -> tuple[list[_Check], int]:
            checks = [_Check(self.root) for _ in alternatives]
            for check, alternative in zip(checks, alternatives, strict=True):
                check.value(alternative, value, name)
            return checks, sum(not check.errors for check in checks)

        def fail(must: str) -> None:
            self.errors.append(field.invalid(self.root, "", f"{quote(name)} must {must}"))

        for keyword, must in (("anyOf", "at least one schema (anyOf)"), ("oneOf", "one and only one schema (oneOf)")):
            checks, passed = attempts(schema.get(keyword, []))
            if checks and not passed:
                fail(f"validate {must}{'. Found none valid' if keyword == 'oneOf' else ''}")
                self.errors += max(checks, key=lambda check: check.visited).errors
            elif passed > 1 and keyword == "oneOf":
                fail(f"validate {must}. Found {passed} valid alternatives")
        checks, passed = attempts(schema.get("allOf", []))
        if passed < len(checks):
            self.errors += [error for check in checks for error in check.errors]
            fail(f"validate all the schemas (allOf){'' if passed else '. None validated'}")
        if "not" in schema and attempts([schema["not"]])[1]:
            fail("not validate the schema (not)")


def _is_multiple(value: float, factor: float) -> bool:
    if isinstance(value, int):
        return value % factor == 0
    times = value / factor
    return abs(times) < 2**53 and abs(times - round(times)) <= 1e-9 * abs(times)
