"""The routes from which clients learn what is served."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fakecp.api.errors import NotFound
from fakecp.api.meta import Object
from fakecp.registry.catalog import Catalog
from fakecp.server import responses


def routes(catalog: Catalog) -> list[Route]:
    async def core_versions(request: Request) -> Response:
        addresses = [{"clientCIDR": "0.0.0.0/0", "serverAddress": request.url.netloc}]
        return responses.json({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": addresses})

    async def groups(request: Request) -> Response:
        listed = [_group(name, versions) for name, versions in catalog.groups().items() if name]
        return responses.json({"kind": "APIGroupList", "apiVersion": "v1", "groups": listed})

    async def group(request: Request) -> Response:
        name = request.path_params["group"]
        if name not in catalog.groups():
            raise NotFound.route()
        return responses.json({"kind": "APIGroup", "apiVersion": "v1"} | _group(name, catalog.groups()[name]))

    async def resources(request: Request) -> Response:
        served = catalog.in_version(request.path_params.get("group", ""), request.path_params["version"])
        if not served:
            raise NotFound.route()
        entries = [_published(entry) for each in served for entry in (each.entry, *each.subresources.values())]
        header = {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": served[0].resource.api_version}
        return responses.json(header | {"resources": entries})

    return [
        Route("/api", core_versions),
        Route("/api/{version}", resources),
        Route("/apis", groups),
        Route("/apis/{group}", group),
        Route("/apis/{group}/{version}", resources),
    ]


def _group(name: str, versions: list[str]) -> Object:
    listed = [{"groupVersion": f"{name}/{version}", "version": version} for version in versions]
    return {"name": name, "versions": listed, "preferredVersion": listed[0]}


def _published(entry: Object) -> Object:
    return {name: value for name, value in entry.items() if name not in ("type", "columns")}
