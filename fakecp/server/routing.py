"""Find what serves a request. Built-in and custom resources have different routers upstream, and different refusals."""

from fakecp.api.errors import BadRequest, MethodNotAllowed, NotFound
from fakecp.registry.catalog import Catalog
from fakecp.registry.served import Served
from fakecp.server.paths import Target
from fakecp.server.responses import NoPage

_ON_COLLECTION = ("list", "watch", "deletecollection", "create")
_ACROSS_NAMESPACES = ("list", "watch")


def unknown(catalog: Catalog, group: str) -> NotFound:
    return NotFound.route() if group in catalog.builtin_groups else NoPage()


def find(catalog: Catalog, verb: str, target: Target) -> Served:
    served = catalog.find(target.group, target.version, target.plural)
    if served is None:
        raise unknown(catalog, target.group)
    (_check_custom if served.definition else _check_builtin)(served, verb, target)
    return served


def _check_builtin(served: Served, verb: str, target: Target) -> None:
    namespaced, subresource = served.resource.namespaced, target.subresource
    if subresource and (subresource not in served.subresources or target.watch_prefix):
        raise NotFound.route()
    if bool(target.namespace) != namespaced and (target.namespace or target.name):
        raise NotFound.route()
    if (target.rest and subresource != "proxy") or (target.name and served.verbs() == ["create"]):
        raise NotFound.route()
    misplaced = verb == "create" and not subresource if target.name else verb not in _ON_COLLECTION
    only_reads = target.watch_prefix or (namespaced and not target.namespace)
    if misplaced or (only_reads and verb not in _ACROSS_NAMESPACES):
        raise MethodNotAllowed.route()


def _check_custom(served: Served, verb: str, target: Target) -> None:
    resource = served.resource
    if bool(target.namespace) != resource.namespaced and (target.namespace or verb not in _ACROSS_NAMESPACES):
        raise NoPage
    if target.subresource and target.subresource not in served.subresources:
        raise NotFound.of(resource, target.name)
    if verb not in served.verbs(target.subresource):
        raise MethodNotAllowed.of(resource, verb)
    if not target.name and verb not in _ON_COLLECTION:
        raise BadRequest("name must be provided")
