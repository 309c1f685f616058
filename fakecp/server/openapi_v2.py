"""OpenAPI v2, made from the v3 document as upstream makes it: what v2 or an old kubectl cannot take is left out."""

from fakecp.api.meta import Object
from fakecp.schema import releases
from fakecp.server.negotiation import JSON, PROTOBUF, YAML

_LEFT_OUT = ("allOf", "anyOf", "oneOf", "not", "nullable", "default")
_KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
_KIND = "x-kubernetes-group-version-kind"


def from_v3(document: Object) -> Object:
    return {
        "swagger": "2.0",
        "info": {"title": "Kubernetes", "version": releases.served().minor},
        "paths": {path: _path(methods) for path, methods in sorted(document["paths"].items())},
        "definitions": {
            name: _definition(name, each) for name, each in sorted(document["components"]["schemas"].items())
        },
        "securityDefinitions": {"BearerToken": {"type": "apiKey", "name": "authorization", "in": "header"}},
        "security": [{"BearerToken": []}],
    }


def _path(methods: Object) -> Object:
    return {
        name: list(map(_parameter, each)) if name == "parameters" else _operation(each)
        for name, each in methods.items()
    }


def _parameter(given: Object) -> Object:
    return {**{name: value for name, value in given.items() if name != "schema"}, **given["schema"]} | {
        "uniqueItems": True
    }


def _operation(given: Object) -> Object:
    bodies = given.get("requestBody", {}).get("content", {})
    place = {"name": "body", "in": "body", "required": "delete" not in given["x-kubernetes-action"]}
    body = [place | {"schema": _schema(each["schema"])} for each in bodies.values()]
    responses = {
        code: {"description": response["description"]}
        | ({"schema": _schema(response["content"][JSON]["schema"])} if "content" in response else {})
        for code, response in given["responses"].items()
    }
    return {name: value for name, value in given.items() if name != "requestBody"} | {
        "consumes": list(bodies) or ["*/*"],
        "produces": [JSON, YAML, PROTOBUF],
        "schemes": ["https"],
        "parameters": [*body[:1], *map(_parameter, given.get("parameters", ()))],
        "responses": responses,
    }


def _definition(name: str, given: Object) -> Object:
    if given.get(_KEEPS_UNKNOWN):
        return {"type": "object"} | {
            key: given[key] for key in (_KIND, "x-kubernetes-selectable-fields") if key in given
        }
    is_scalar = name.startswith("io.k8s.apimachinery.") and "oneOf" in given
    return _schema(given) | ({"type": "string"} if is_scalar else {})


def _schema(given: Object) -> Object:
    schema = {name: value for name, value in given.items() if name not in _LEFT_OUT}
    if reference := given.get("allOf", [given])[0].get("$ref"):
        schema["$ref"] = reference.replace("/components/schemas/", "/definitions/")
    if given.get("nullable") or given.get(_KEEPS_UNKNOWN):
        for name in ("items", "properties"):
            schema.pop(name, None)
        if given.get("nullable") or given.get("type") in ("array", "object"):
            schema.pop("type", None)
        if given.get("x-kubernetes-embedded-resource"):
            schema["required"] = [name for name in given["required"] if name not in ("kind", "apiVersion")]
    members, others = schema.get("properties", {}), schema.get("additionalProperties")
    may_be_null = isinstance(others, dict) and others.get("nullable")
    required = [
        name for name in schema.pop("required", ()) if not (may_be_null or members.get(name, {}).get("nullable"))
    ]
    if required:
        schema["required"] = required
    if members:
        schema["properties"] = {name: _schema(member) for name, member in members.items()}
    for name in ("items", "additionalProperties"):
        if isinstance(schema.get(name), dict):
            schema[name] = _schema(schema[name])
    return schema
