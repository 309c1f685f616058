"""OpenAPI v2 and v3, built on request from the schema tables and the CRDs."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.api.meta import Object
from fakecp.registry import patching
from fakecp.registry.catalog import Catalog
from fakecp.registry.reaching.api_services import ApiServices
from fakecp.registry.served import Served
from fakecp.server import elsewhere, openapi_schemas, responses
from fakecp.server.negotiation import JSON
from fakecp.server.openapi_schemas import GVK, Schemas

_V2_PROTOBUF = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"
_CONNECTIONS = ("attach", "exec", "portforward", "proxy")
_WRITING = ("dryRun", "fieldManager", "fieldValidation")
_DELETING = ("dryRun", "gracePeriodSeconds", "orphanDependents", "propagationPolicy")
_SELECTING = ("continue", "fieldSelector", "labelSelector", "limit", "resourceVersion", "resourceVersionMatch")
_WATCHING = ("allowWatchBookmarks", "sendInitialEvents", "timeoutSeconds", "watch")
_PARAMETER_TYPES = {
    **dict.fromkeys(("gracePeriodSeconds", "limit", "timeoutSeconds"), "integer"),
    **dict.fromkeys(("allowWatchBookmarks", "force", "orphanDependents", "sendInitialEvents", "watch"), "boolean"),
}


class Verb(NamedTuple):
    method: str
    action: str
    parameters: tuple[str, ...] = ()


_VERBS = {
    "get": Verb("get", "get"),
    "list": Verb("get", "list", _SELECTING + _WATCHING),
    "create": Verb("post", "post", _WRITING),
    "update": Verb("put", "put", _WRITING),
    "patch": Verb("patch", "patch", (*_WRITING, "force")),
    "delete": Verb("delete", "delete", _DELETING),
    "deletecollection": Verb("delete", "deletecollection", _DELETING + _SELECTING),
}


def routes(catalog: Catalog, apis: ApiServices) -> list[Route]:
    async def index(request: Request) -> Response:
        groups = catalog.groups().items()
        found = [f"apis/{group}/{version}" if group else f"api/{version}" for group, each in groups for version in each]
        own = {path: {"serverRelativeURL": f"/openapi/v3/{path}"} for path in found}
        return responses.json({"paths": own | await elsewhere.openapi_paths(apis)})

    async def document(request: Request) -> Response:
        served = catalog.in_version(request.path_params.get("group", ""), request.path_params["version"])
        if not served:
            raise responses.NoPage
        return Response(_document(*served), media_type=JSON)

    async def v2(request: Request) -> Response:
        media = _v2_media(request.headers.get("accept", ""))
        if media is None:
            return Response(status_code=406)
        groups = catalog.groups().items()
        served = [one for group, each in groups for version in each for one in catalog.in_version(group, version)]
        body, tag = _v2_document(media, *served)
        headers = {"ETag": tag, "Vary": "Accept"}
        if request.headers.get("if-none-match") == tag:
            return Response(status_code=304, headers=headers)
        return responses.Whole(body, headers=headers, media_type=media)

    return [
        Route("/openapi/v2", v2),
        Route("/openapi/v3", index),
        Route("/openapi/v3/api/{version}", document),
        Route("/openapi/v3/apis/{group}/{version}", document),
    ]


def _v2_media(accept: str) -> str | None:
    for media in (clause.partition(";")[0].strip() for clause in (accept or JSON).split(",")):
        if media in (JSON, "application/*", "*/*"):
            return JSON
        if media.replace("@", ".") == _V2_PROTOBUF:
            return _V2_PROTOBUF
    return None


@functools.lru_cache(maxsize=2)
def _v2_document(media: str, *served: Served) -> tuple[bytes, str]:
    """With its ETag."""
    from fakecp.server import openapi_protobuf, openapi_v2

    document = openapi_v2.from_v3(_described(served))
    body = orjson.dumps(document) if media == JSON else openapi_protobuf.encode(document)
    return body, f'"{hashlib.sha512(body).hexdigest().upper()}"'


@functools.lru_cache(maxsize=32)
def _document(*served: Served) -> bytes:
    """A changed CRD is served anew, so the cache is never stale."""
    return orjson.dumps(_described(served))


def _described(served: Sequence[Served]) -> Object:
    schemas = Schemas()
    paths: dict[str, Object] = defaultdict(dict)
    for each in served:
        for path, subresource, verb in _routes_of(each):
            names = [name for name in ("name", "namespace") if f"{{{name}}}" in path]
            paths[path]["parameters"] = [_parameter(name, "path") | {"required": True} for name in names]
            paths[path][_VERBS[verb].method] = _operation(schemas, each, subresource, verb) | {
                "operationId": _operation_id(each, subresource, verb, path)
            }
    info = {"title": "Kubernetes", "version": "unversioned"}
    return {"openapi": "3.0.0", "info": info, "paths": paths, "components": {"schemas": schemas.by_name}}


def _routes_of(served: Served) -> Iterator[tuple[str, str, str]]:
    collection, item = served.resource.path("{namespace}"), served.resource.path("{namespace}", "{name}")
    for verb in served.verbs():
        if verb != "watch":
            yield collection if verb in ("list", "create", "deletecollection") else item, "", verb
    if served.resource.namespaced and "list" in served.verbs():
        yield served.resource.path(), "", "list"
    for subresource in served.subresources:
        yield from ((f"{item}/{subresource}", subresource, verb) for verb in served.verbs(subresource))


def _operation(schemas: Schemas, served: Served, subresource: str, verb: str) -> Object:
    entry = served.subresources.get(subresource, served.entry)
    kind = {key: entry.get(key, usual) for key, usual in openapi_schemas.kind_of(served, "").items()}
    if entry["kind"] == served.resource.kind:
        body = schemas.of_kind(served)
    elif subresource == "scale" or "type" in entry:
        body = schemas.of_type(served.body_type(subresource))
    else:
        return {GVK: kind, "x-kubernetes-action": "connect", "responses": {"200": {"description": "OK"}}}
    answer = schemas.of_list(served) if verb == "list" else schemas.of_type("Status") if "delete" in verb else body
    operation = {
        GVK: kind,
        "x-kubernetes-action": _VERBS[verb].action,
        "parameters": [_parameter(name, "query") for name in _VERBS[verb].parameters],
        "responses": {"200": {"description": "OK", "content": {JSON: {"schema": answer}}}},
    }
    if verb == "patch":
        patch = {"schema": schemas.of_type("Patch")}
        operation["requestBody"] = {"content": {media.value: patch for media in patching.supported_types(served)}}
    elif verb in ("create", "update"):
        operation["requestBody"] = {"content": {"*/*": {"schema": body}}}
    elif "delete" in verb:
        operation["requestBody"] = {"content": {"*/*": {"schema": schemas.of_type("DeleteOptions")}}}
    return operation


def _operation_id(served: Served, subresource: str, verb: str, path: str) -> str:
    """Generators of clients name their methods by it."""
    resource, is_inside = served.resource, "{namespace}" in path
    words = resource.group.removesuffix(".k8s.io").replace("-", ".").split(".")
    group = "".join(map(str.capitalize, words)) or "Core"
    action, detail = {"get": "read", "update": "replace", "deletecollection": "delete"}.get(verb, verb), ""
    if subresource in _CONNECTIONS:
        action, detail = "connect", _VERBS[verb].method.title()
    elif verb == "deletecollection":
        detail = "Collection"
    target = "Namespaced" * is_inside + resource.kind + subresource.title()
    everywhere = "ForAllNamespaces" * (resource.namespaced and not is_inside)
    return f"{action}{group}{resource.version.capitalize()}{detail}{target}{everywhere}"


def _parameter(name: str, place: str) -> Object:
    return {"name": name, "in": place, "schema": {"type": _PARAMETER_TYPES.get(name, "string")}}
