"""The routes from which clients learn what is served."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.registry.catalog import Catalog
from fakecp.registry.reaching.api_services import ApiServices
from fakecp.registry.served import Served
from fakecp.schema import builtin, decode
from fakecp.server import elsewhere, negotiation, responses, routing

_AGGREGATED = ("apidiscovery.k8s.io", "v2", "APIGroupDiscoveryList")


def routes(catalog: Catalog, apis: ApiServices) -> list[Route]:
    async def root(request: Request) -> Response:
        form = negotiation.choose(request.headers.get("accept", ""), frozenset([_AGGREGATED]))
        is_core = request.url.path == "/api"
        every = elsewhere.groups(apis, catalog.groups())
        groups = {name: versions for name, versions in every.items() if is_core == (not name)}
        if form.converted_to:
            remote = {} if is_core else await elsewhere.described_versions(apis)
            response = responses.encoded(_aggregated(catalog, groups, remote), form.media)
            response.headers["Content-Type"] += ";g={};v={};as={}".format(*_AGGREGATED)
        elif is_core:
            addresses = [{"clientCIDR": "0.0.0.0/0", "serverAddress": request.url.netloc}]
            versions = {"kind": "APIVersions", "versions": groups[""], "serverAddressByClientCIDRs": addresses}
            response = responses.encoded(versions, form.media)
        else:
            listed = [_group(name, versions) for name, versions in groups.items()]
            response = responses.encoded({"kind": "APIGroupList", "apiVersion": "v1", "groups": listed}, form.media)
        response.headers["Vary"] = "Accept"
        return response

    async def group(request: Request) -> Response:
        name = request.path_params["group"]
        if name not in (groups := elsewhere.groups(apis, catalog.groups())):
            raise routing.unknown(catalog, name)
        return _reply(request, {"kind": "APIGroup", "apiVersion": "v1"} | _group(name, groups[name]))

    async def resources(request: Request) -> Response:
        name = request.path_params.get("group", "")
        served = catalog.in_version(name, request.path_params["version"])
        if not served:
            raise routing.unknown(catalog, name)
        entries = [_published(entry) for each in served for entry in (_entry(each), *each.subresources.values())]
        header = {"kind": "APIResourceList"} | ({"apiVersion": "v1"} if name else {})
        return _reply(request, header | {"groupVersion": served[0].resource.api_version, "resources": entries})

    return [
        Route("/api", root),
        Route("/api/{version}", resources),
        Route("/apis", root),
        Route("/apis/{group}", group),
        Route("/apis/{group}/{version}", resources),
    ]


def _reply(request: Request, document: Object) -> Response:
    return responses.encoded(document, negotiation.choose(request.headers.get("accept", ""), frozenset()).media)


def _group(name: str, versions: list[str]) -> Object:
    listed = [{"groupVersion": f"{name}/{version}", "version": version} for version in versions]
    return {"name": name, "versions": listed, "preferredVersion": listed[0]}


def _entry(served: Served) -> Object:
    """While its CRD is being deleted, a resource offers no verb that writes."""
    if served.definition and meta.is_deleting(served.definition):
        return served.entry | {"verbs": ["delete", "deletecollection", "get", "list", "watch"]}
    return served.entry


def _published(entry: Object) -> Object:
    return {name: value for name, value in entry.items() if name not in ("type", "columns")}


def _aggregated(catalog: Catalog, groups: dict[str, list[str]], remote: dict[tuple[str, str], Object]) -> Object:
    """Everything in one answer, which spares kubectl a request for each version of each group."""

    def version(group: str, name: str) -> Object:
        resources = [_aggregated_resource(served) for served in catalog.in_version(group, name)]
        return remote.get((group, name)) or {"version": name, "resources": resources, "freshness": "Current"}

    blank = decode.empty(builtin.struct(f"{builtin.META}.ObjectMeta"))
    items = [
        {
            "metadata": blank | ({"name": group} if group else {}),
            "versions": [version(group, name) for name in versions],
        }
        for group, versions in groups.items()
    ]
    return {"kind": _AGGREGATED[2], "apiVersion": "/".join(_AGGREGATED[:2]), "metadata": {}, "items": items}


def _aggregated_resource(served: Served) -> Object:
    resource = served.resource
    home = {"group": resource.group, "version": resource.version} if served.definition else {"group": "", "version": ""}

    def facts(entry: Object) -> Object:
        kind = {name: entry.get(name, usual) for name, usual in home.items()} | {"kind": entry["kind"]}
        return {"responseKind": kind, "verbs": entry["verbs"]}

    scope = "Namespaced" if resource.namespaced else "Cluster"
    described = {"resource": resource.plural, "scope": scope, "singularResource": served.entry["singularName"]}
    meta.carry_over(served.entry, described, "shortNames", "categories")
    meta.put(described, "subresources", [{"subresource": name} | facts(e) for name, e in served.subresources.items()])
    return described | facts(_entry(served))
