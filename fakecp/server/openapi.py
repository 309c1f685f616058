"""OpenAPI v3, built on request from the schema tables and the CRDs."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.api import meta
from fakecp.api.errors import NotFound
from fakecp.api.meta import Object
from fakecp.registry import patching
from fakecp.registry.catalog import Catalog
from fakecp.registry.served import Served
from fakecp.schema import builtin
from fakecp.server import responses

GVK = "x-kubernetes-group-version-kind"
_PLAIN_TYPES: dict[str, Object] = {
    "string": {"type": "string"},
    "bool": {"type": "boolean"},
    "int32": {"type": "integer", "format": "int32"},
    "int64": {"type": "integer", "format": "int64"},
    "float64": {"type": "number", "format": "double"},
    "bytes": {"type": "string", "format": "byte"},
    "Time": {"type": "string", "format": "date-time"},
    "MicroTime": {"type": "string", "format": "date-time"},
    "Quantity": {"oneOf": [{"type": "string"}, {"type": "number"}]},
    "IntOrString": {"format": "int-or-string", "oneOf": [{"type": "integer"}, {"type": "string"}]},
}
_EXTENSIONS = {
    "listType": "x-kubernetes-list-type",
    "listMapKeys": "x-kubernetes-list-map-keys",
    "mapType": "x-kubernetes-map-type",
    "mergeKey": "x-kubernetes-patch-merge-key",
    "patchStrategy": "x-kubernetes-patch-strategy",
    "kinds": GVK,
    **{name: name for name in ("enum", "default", "required")},
}


def routes(catalog: Catalog) -> list[Route]:
    async def index(request: Request) -> Response:
        groups = catalog.groups().items()
        found = [f"apis/{group}/{version}" if group else f"api/{version}" for group, each in groups for version in each]
        return responses.json({"paths": {path: {"serverRelativeURL": f"/openapi/v3/{path}"} for path in found}})

    async def document(request: Request) -> Response:
        served = catalog.in_version(request.path_params.get("group", ""), request.path_params["version"])
        if not served:
            raise NotFound.route()
        return responses.json(_document(served))

    async def empty_v2(request: Request) -> Response:
        """kubectl needs this to apply a List, and is content with an empty protobuf message."""
        return Response(b"", media_type="application/com.github.proto-openapi.spec.v2.v1.0+protobuf")

    return [
        Route("/openapi/v2", empty_v2),
        Route("/openapi/v3", index),
        Route("/openapi/v3/api/{version}", document),
        Route("/openapi/v3/apis/{group}/{version}", document),
    ]


def _document(served: list[Served]) -> Object:
    schemas: Object = {}
    paths: Object = {}
    for each in served:
        resource = each.resource
        kind = {"group": resource.group, "version": resource.version, "kind": resource.kind}
        if each.definition:
            version = next(v for v in each.definition["spec"]["versions"] if v["name"] == resource.version)
            name = ".".join([*reversed(resource.group.split(".")), resource.version, resource.kind])
            schemas[name] = (meta.dig(version, "schema", "openAPIV3Schema") or {}) | {GVK: [kind]}
        else:
            _add_struct(schemas, each.entry["type"])
        patch = {
            "parameters": [{"name": name, "in": "query"} for name in ("dryRun", "fieldManager", "fieldValidation")],
            "requestBody": {"content": {media.value: {} for media in patching.supported_types(each)}},
        }
        operation = {GVK: kind, "responses": {"200": {"description": "OK"}}}
        paths[resource.path("{namespace}", "{name}")] = {"get": operation, "patch": operation | patch}
        paths[resource.path()] = {"get": operation}
    info = {"title": "Kubernetes", "version": "unversioned"}
    return {"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": schemas}}


def _extensions(facts: Object) -> Object:
    return {theirs: facts[ours] for ours, theirs in _EXTENSIONS.items() if ours in facts}


def _add_struct(schemas: Object, name: str) -> None:
    if name not in schemas:
        facts, package = builtin.facts(name), name.rpartition(".")[0]
        schemas[name] = schema = {"type": "object"} | _extensions(facts)
        schema["properties"] = {
            key: _schema(schemas, field["type"], package) | _extensions(field) for key, field in facts["fields"].items()
        }


def _schema(schemas: Object, expression: str, package: str) -> Object:
    if expression.startswith("[]"):
        return {"type": "array", "items": _schema(schemas, expression[2:], package)}
    if expression.startswith("{}"):
        return {"type": "object", "additionalProperties": _schema(schemas, expression[2:], package)}
    if name := builtin.resolve(expression, package):
        _add_struct(schemas, name)
        return {"allOf": [{"$ref": f"#/components/schemas/{name}"}]}
    return _PLAIN_TYPES.get(expression, {"type": "object"})
