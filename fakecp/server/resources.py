"""Requests on resources: from HTTP into the registry, and back."""

import urllib.parse

from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from fakecp.api.errors import MethodNotAllowed, NotFound, StatusError
from fakecp.api.users import Access, User
from fakecp.registry.registry import Registry
from fakecp.registry.request import Request
from fakecp.server import decoding, negotiation, paths, responses
from fakecp.server.paths import Target
from fakecp.server.rendering import Renderer

_ON_COLLECTION = ("list", "watch", "deletecollection", "create")
_WITHIN_THEMSELVES = (("", "namespaces"), ("project.openshift.io", "projects"))
"""A RoleBinding in a namespace can grant rights on that namespace."""


class ResourceEndpoint:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    async def serve(self, user: User, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        request = self._authorized_request(user, target, scope)
        request.user_agent = headers.get("user-agent", "")
        form = negotiation.choose(headers.get("accept", ""), request)
        try:
            if request.verb not in ("get", "list", "watch"):
                decoding.attach_body(request, headers.get("content-type", ""), await decoding.read_body(receive))
            reply = await self._registry.execute(request)
            response = Renderer(request, form, self._registry.backend.clock).response(reply)
        except StatusError as error:
            response = responses.refusal(error)
        responses.add_warnings(response, request.warnings)
        await response(scope, receive, send)

    def _authorized_request(self, user: User, target: Target, scope: Scope) -> Request:
        pairs = urllib.parse.parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        query = dict(reversed(pairs))
        verb = paths.verb(scope.get("method", "GET"), target, query)
        name = target.name or (paths.selected_name(query) if verb in ("list", "watch") else "")
        namespace = target.name if (target.group, target.plural) in _WITHIN_THEMSELVES else target.namespace
        self._registry.authorize(Access(user, verb, target.group, target.plural, namespace, name, target.subresource))
        served = self._registry.backend.catalog.find(target.group, target.version, target.plural)
        if served is None or (target.subresource and target.subresource not in served.subresources):
            raise NotFound.route()
        if bool(target.namespace) != served.resource.namespaced and (target.namespace or target.name):
            raise NotFound.route()
        if target.rest and target.subresource != "proxy":
            raise NotFound.route()
        across_namespaces = served.resource.namespaced and not target.namespace
        misplaced = verb == "create" and not target.subresource if target.name else verb not in _ON_COLLECTION
        if misplaced or (across_namespaces and verb not in ("list", "watch")):
            raise MethodNotAllowed.route()
        return Request(user, verb, served, target.namespace, target.name, target.subresource, query, rest=target.rest)
