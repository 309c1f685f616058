"""The tables that `tools.generate_tables` wrote from the reference server, loaded on first use."""

import dataclasses
import functools

from fakecp.api.meta import Object
from fakecp.schema import releases
from fakecp.schema.node import Field, Node

META = "io.k8s.apimachinery.pkg.apis.meta.v1"

_structs: dict[str, Node] = {}

table = functools.cache(releases.read_table)


def facts(name: str) -> Object:
    package, _, short_name = name.rpartition(".")
    found: Object = table(package)[short_name]
    return found


def resolve(type_name: str, package: str) -> str | None:
    """The full name of the struct that a field's type names, or None if it is no struct."""
    if "." in type_name:
        return type_name
    return f"{package}.{type_name}" if type_name in table(package) else None


def struct(name: str) -> Node:
    if name not in _structs:
        # Registered before its fields are read, because a type may contain itself.
        node = _structs[name] = Node("object", name, map_type=facts(name).get("mapType", ""))
        package = name.rpartition(".")[0]
        node.fields.update({key: _field(entry, package) for key, entry in facts(name)["fields"].items()})
    return _structs[name]


def _node(expression: str, package: str) -> Node:
    if expression[:2] in ("[]", "{}"):
        return Node("array" if expression[0] == "[" else "map", items=_node(expression[2:], package))
    name = resolve(expression, package)
    return struct(name) if name else Node(expression)


def _field(entry: Object, package: str) -> Field:
    node = _node(entry["type"], package)
    if "mapType" in entry:
        node = dataclasses.replace(node, map_type=entry["mapType"])
    if entry.get("patchStrategy") == "replace":
        node = dataclasses.replace(node, patch_strategy="replace")
    if node.type == "array":
        node.list_type, node.list_map_keys = entry.get("listType", ""), tuple(entry.get("listMapKeys", ()))
        node.merge_key, node.patch_strategy = entry.get("mergeKey", ""), entry.get("patchStrategy", "")
    return Field(node, "pointer" in entry, "always" in entry, tuple(entry.get("proto", ())), entry.get("default"))
