"""Pruning and defaulting by a CRD's structural schema, and the Node that apply merges by."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from fakecp.api import field, meta
from fakecp.api.meta import Object
from fakecp.schema import builtin, decode
from fakecp.schema.decode import DecodeError
from fakecp.schema.node import ANY, Field, Node

PRESERVE = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
INT_OR_STRING = "x-kubernetes-int-or-string"
LIST_TYPE = "x-kubernetes-list-type"
LIST_KEYS = "x-kubernetes-list-map-keys"
MAP_TYPE = "x-kubernetes-map-type"
RULES = "x-kubernetes-validations"
META_FIELDS = ("apiVersion", "kind", "metadata")

ABSENT: Any = object()
"""Stands for the old value of something that has none; None would be JSON's null."""

_SCALARS = {"string": "string", "boolean": "bool", "integer": "int64", "number": "float64"}
_NO_SCHEMA: Object = {}


KeepsNull = Callable[[Object], bool]


def _is_allowed_or_defaulted(schema: Object) -> bool:
    return "nullable" in schema or "default" in schema


def _is_typed(schema: Object) -> bool:
    return "type" in schema or INT_OR_STRING in schema or _is_allowed_or_defaulted(schema)


class CustomShape:
    def __init__(self, schema: Object, keeps_null: KeepsNull = _is_allowed_or_defaulted) -> None:
        self.schema, self._keeps_null = schema | {EMBEDDED: True}, keeps_null

    @cached_property
    def applied(self) -> "CustomShape":
        """Upstream prunes what an apply has merged only after validation, which so refuses a null for a type."""
        return CustomShape(self.schema, _is_typed)

    @cached_property
    def node(self) -> Node:
        return node_of(self.schema)

    def decode(self, value: Any) -> tuple[Object, list[str]]:
        obj, unknown = self.prune(value)
        apply_defaults(self.schema, obj)
        return self.prune(obj)[0] if self._defaults_embedded else obj, unknown

    @cached_property
    def _defaults_embedded(self) -> bool:
        """Only in the metadata of an embedded resource may a default hold fields that are then pruned."""

        def has(keyword: str, schema: Object) -> bool:
            return any(keyword in each for each in subschemas(schema))

        return any(
            ("default" in each and has(EMBEDDED, each))
            or (EMBEDDED in each and has("default", child(each, "metadata") or _NO_SCHEMA))
            for each in subschemas(self.schema)
        )

    def prune(self, value: Any) -> tuple[Object, list[str]]:
        if not isinstance(value, dict):
            raise DecodeError("the object is not a JSON object")
        metadata, stray = decode_metadata(value.get("metadata") or {})
        pruner = Pruner(self._keeps_null)
        obj = pruner.copy(self.schema, {name: item for name, item in value.items() if name != "metadata"}, "")
        obj["metadata"] = metadata
        return obj, [*(f"metadata.{path}" for path in stray), *sorted(pruner.unknown), *sorted(pruner.stray_metadata)]


def decode_metadata(value: Any) -> tuple[Object, list[str]]:
    return decode.decode(builtin.struct(f"{builtin.META}.ObjectMeta"), value)


class Pruner:
    def __init__(self, keeps_null: KeepsNull = _is_allowed_or_defaulted) -> None:
        self.unknown: list[str] = []
        self.stray_metadata: list[str] = []
        self._keeps_null = keeps_null

    def copy(self, schema: Object, value: Any, path: str, *, preserve: bool = False) -> Any:
        """`preserve` reaches from a list that preserves unknown fields down to its items."""
        kind = type(value)
        if kind is dict:
            return self._object(schema, value, path, preserve or schema.get(PRESERVE, False))
        if kind is list:
            items, preserve = schema.get("items", _NO_SCHEMA), preserve or schema.get(PRESERVE, False)
            return [self.copy(items, item, f"{path}[{index}]", preserve=preserve) for index, item in enumerate(value)]
        # Go writes 1.0 as 1, and reads it back as an integer.
        return int(value) if kind is float and value.is_integer() and abs(value) < 2**63 else value

    def _object(self, schema: Object, value: Object, path: str, preserve: bool) -> Object:
        properties, additional = schema.get("properties", _NO_SCHEMA), schema.get("additionalProperties")
        prefix, result = f"{path}." if path else "", {}
        for name, item in value.items():
            inner = properties.get(name, additional)
            if item is None and type(inner) is dict and not self._keeps_null(inner):
                continue
            if name in META_FIELDS and EMBEDDED in schema:
                result[name] = self._meta_field(name, item, prefix + name)
            elif inner is not None:
                result[name] = self.copy(inner if type(inner) is dict else _NO_SCHEMA, item, prefix + name)
            elif preserve:
                result[name] = self.copy(_NO_SCHEMA, item, "", preserve=True)
            else:
                self.unknown.append(prefix + name)
        return result

    def _meta_field(self, name: str, value: Any, path: str) -> Any:
        if name != "metadata":
            if not isinstance(value, str):
                raise EmbeddedError(field.invalid(path, value, "must be a string"))
            return value
        try:
            metadata, stray = decode_metadata({} if value is None else value)
        except DecodeError as error:
            raise EmbeddedError(field.invalid(path, value, str(error))) from None
        self.stray_metadata += [f"{path}.{inner}" for inner in stray]
        return {name: member for name, member in metadata.items() if member is not None}


class EmbeddedError(DecodeError):
    """The apiVersion, kind or metadata of an embedded resource cannot be read."""

    def __init__(self, problem: field.FieldError) -> None:
        super().__init__(str(problem))
        self.problem = problem


def apply_defaults(schema: Object, value: Any) -> None:
    """In place. A default also takes the place of a null that the schema does not allow."""
    slots: Any
    if type(value) is dict:
        for name, inner in schema.get("properties", _NO_SCHEMA).items():
            if "default" in inner and name not in value:
                value[name] = meta.clone(inner["default"])
        slots = value.items()
    elif type(value) is list:
        slots = enumerate(value)
    else:
        return
    for slot, item in slots:
        if (item is None or type(item) in (dict, list)) and (inner := child(schema, slot)):
            if item is None and "default" in inner and "nullable" not in inner:
                item = value[slot] = meta.clone(inner["default"])
            apply_defaults(inner, item)


def child(schema: Object, slot: str | int) -> Object | None:
    """The schema of a field or an item."""
    if isinstance(slot, int):
        found = schema.get("items")
    else:
        found = schema.get("properties", _NO_SCHEMA).get(slot, schema.get("additionalProperties"))
    return found if type(found) is dict else None


def children(schema: Object, value: Any, path: str, old: Any = ABSENT) -> Iterator[tuple[Object, Any, str, Any]]:
    """The schema, value, path and old value of each field or item that the schema describes."""
    if type(value) is list and (items := child(schema, 0)) is not None:
        for index, (item, before) in enumerate(zip(value, old_items(schema, value, old), strict=True)):
            yield items, item, f"{path}[{index}]", before
    elif type(value) is dict:
        properties = schema.get("properties", _NO_SCHEMA)
        for name, item in value.items():
            if (inner := child(schema, name)) is not None:
                at = join(path, name) if name in properties else f"{path}[{name}]"
                yield inner, item, at, old.get(name, ABSENT) if type(old) is dict else ABSENT


def old_items(schema: Object, value: list[Any], old: Any) -> list[Any]:
    """What each item was before. Only the items of a keyed list can be told apart."""
    if schema.get(LIST_TYPE) != "map" or type(old) is not list:
        return [ABSENT] * len(value)

    def key(item: Any) -> str:
        return repr([meta.dig(item, name) for name in schema[LIST_KEYS]])

    before = {key(item): item for item in reversed(old)}
    return [before.get(key(item), ABSENT) for item in value]


def join(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name else path or name


def subschemas(schema: Object) -> Iterator[Object]:
    """The schema itself and those of all that it holds."""
    yield schema
    for inner in (schema.get("items"), *schema.get("properties", {}).values(), schema.get("additionalProperties")):
        if type(inner) is dict:
            yield from subschemas(inner)


def node_of(schema: Object) -> Node:
    """An `object` with `items` also takes fields that it does not name."""
    kind = schema.get("type", "")
    if kind in _SCALARS:
        return Node(_SCALARS[kind])
    if kind == "array":
        keys = tuple(schema.get(LIST_KEYS, ()))
        return Node("array", items=node_of(schema["items"]), list_type=schema.get(LIST_TYPE, ""), list_map_keys=keys)
    if not kind and "properties" not in schema:
        return ANY
    fields = {
        name: Field(node_of(inner), default=inner.get("default"))
        for name, inner in schema.get("properties", {}).items()
    }
    additional = schema.get("additionalProperties")
    is_open = additional is True or PRESERVE in schema or (additional is None and not fields)
    items = node_of(additional) if type(additional) is dict else ANY if is_open else None
    if EMBEDDED in schema:
        fields |= {"apiVersion": Field(Node("string")), "kind": Field(Node("string"))}
        fields["metadata"] = Field(builtin.struct(f"{builtin.META}.ObjectMeta"))
    kind = "map" if items and not fields else "object"
    return Node(kind, fields=fields, items=items, map_type=schema.get(MAP_TYPE, ""))
