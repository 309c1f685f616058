"""The schemas of an OpenAPI v3 document."""

import functools

from fakecp.api.meta import Object
from fakecp.registry.served import Served
from fakecp.schema import builtin, descriptions

GVK = "x-kubernetes-group-version-kind"

_MACHINERY = "io.k8s.apimachinery.pkg"
_DEFINITIONS = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1"
_TEXT = {"type": "string"}
_TIME = {"type": "string", "format": "date-time"}
_INTEGER_OR_TEXT = [{"type": "integer"}, _TEXT]
_SCALARS: dict[str, Object] = {
    "string": _TEXT,
    "bool": {"type": "boolean"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "float64": {"type": "number", "format": "double"},
    "bytes": {"type": "string", "format": "byte"},
}
_OPAQUE: dict[str, tuple[str, Object]] = {
    "Time": (builtin.META, _TIME),
    "MicroTime": (builtin.META, _TIME),
    "FieldsV1": (builtin.META, {"type": "object"}),
    "Patch": (builtin.META, {"type": "object"}),
    "RawExtension": (f"{_MACHINERY}.runtime", {"type": "object"}),
    "CustomResourceSubresourceStatus": (_DEFINITIONS, {"type": "object"}),
    "Quantity": (f"{_MACHINERY}.api.resource", {"oneOf": [_TEXT, {"type": "number"}]}),
    "IntOrString": (f"{_MACHINERY}.util.intstr", {"format": "int-or-string", "oneOf": _INTEGER_OR_TEXT}),
}
"""Types with a JSON form of their own, and their packages."""
_EXTENSIONS = {
    "listType": "x-kubernetes-list-type",
    "listMapKeys": "x-kubernetes-list-map-keys",
    "mapType": "x-kubernetes-map-type",
    "mergeKey": "x-kubernetes-patch-merge-key",
    "patchStrategy": "x-kubernetes-patch-strategy",
    "kinds": GVK,
    **{name: name for name in ("enum", "default", "required")},
}


def kind_of(served: Served, kind: str) -> Object:
    return {"group": served.resource.group, "kind": kind, "version": served.resource.version}


class Schemas:
    """Each method gives a reference, and takes in what that needs."""

    def __init__(self) -> None:
        self.by_name: Object = {}

    def of_type(self, expression: str, package: str = builtin.META) -> Object:
        if expression.startswith("[]"):
            return {"type": "array", "items": self.of_type(expression[2:], package)}
        if expression.startswith("{}"):
            return {"type": "object", "additionalProperties": self.of_type(expression[2:], package)}
        if expression in _SCALARS:
            return _SCALARS[expression]
        name = builtin.resolve(expression, package)
        if name is None:
            home, schema = _OPAQUE.get(expression, (package, {}))
            return self._add(f"{home}.{expression}", schema)
        if name not in self.by_name:
            # Entered before its fields, because a type may contain itself.
            facts, home = builtin.facts(name), name.rpartition(".")[0]
            words = descriptions.of(name)
            self.by_name[name] = schema = _description(words.itself) | {"type": "object"} | _extensions(facts)
            fields = facts["fields"].items()
            schema["properties"] = {key: self._field(field, home, words.field(key)) for key, field in fields}
        return _reference(name)

    def of_kind(self, served: Served) -> Object:
        if served.definition is None:
            return self.of_type(served.entry["type"])
        version = next(v for v in served.definition["spec"]["versions"] if v["name"] == served.resource.version)
        schema = self._custom(version["schema"]["openAPIV3Schema"])
        schema["properties"] = schema.get("properties", {}) | self._header("ObjectMeta")
        if selectable := version.get("selectableFields"):
            schema["x-kubernetes-selectable-fields"] = [{"fieldPath": each["jsonPath"][1:]} for each in selectable]
        return self._add(_name(served, served.resource.kind), schema | {GVK: [kind_of(served, served.resource.kind)]})

    def of_list(self, served: Served) -> Object:
        if served.resource.api_version in builtin.table("resources"):
            return self.of_type(_name(served, served.list_kind))
        properties = self._header("ListMeta") | {"items": {"type": "array", "items": self.of_kind(served)}}
        schema = {"type": "object", "required": ["items"], "properties": properties}
        return self._add(_name(served, served.list_kind), schema | {GVK: [kind_of(served, served.list_kind)]})

    def _add(self, name: str, schema: Object) -> Object:
        self.by_name[name] = schema
        return _reference(name)

    def _field(self, facts: Object, package: str, text: str = "") -> Object:
        schema = self.of_type(facts["type"], package)
        if "$ref" in schema:
            # The package has no words on a field that is a struct, so it gets the first sentence on that struct.
            text = (
                text
                or "".join(
                    self.by_name[schema["$ref"].rpartition("/")[2]].get("description", "").partition(". ")[:2]
                ).strip()
            )
            # The siblings of a $ref do not count.
            schema = {"allOf": [schema]}
        return _description(text) | schema | _extensions(facts)

    def _header(self, metadata: str) -> Object:
        typed = {name: _description(_type_meta().field(name)) | _TEXT for name in ("apiVersion", "kind")}
        return typed | {"metadata": self._field({"type": metadata}, builtin.META)}

    def _custom(self, given: Object) -> Object:
        """Spell out what the Kubernetes extensions imply."""
        schema = dict(given)
        if "properties" in given:
            schema["properties"] = {name: self._custom(inner) for name, inner in given["properties"].items()}
        for name in ("items", "additionalProperties"):
            if isinstance(given.get(name), dict):
                schema[name] = self._custom(given[name])
        if given.get("x-kubernetes-int-or-string"):
            schema.setdefault("anyOf", _INTEGER_OR_TEXT)
        if given.get("x-kubernetes-embedded-resource"):
            schema["properties"] = schema.get("properties", {}) | self._header("ObjectMeta")
            schema["required"] = list(dict.fromkeys([*given.get("required", ()), "kind", "apiVersion"]))
        return schema


def _name(served: Served, kind: str) -> str:
    resource = served.resource
    if served.definition is None:
        return f"{served.entry['type'].rpartition('.')[0]}.{kind}"
    return ".".join([*reversed(resource.group.split(".")), resource.version, kind])


@functools.cache
def _type_meta() -> descriptions.Described:
    return descriptions.of(f"{builtin.META}.Status")


def _description(text: str) -> Object:
    return {"description": text} if text else {}


def _reference(name: str) -> Object:
    return {"$ref": f"#/components/schemas/{name}"}


def _extensions(facts: Object) -> Object:
    return {theirs: facts[ours] for ours, theirs in _EXTENSIONS.items() if ours in facts}
