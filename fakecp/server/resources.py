"""Requests on resources: from HTTP into the registry, and back."""

import urllib.parse

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.api import meta
from fakecp.api.errors import MethodNotAllowed, NotFound, StatusError
from fakecp.api.users import Access, User
from fakecp.registry.registry import Registry
from fakecp.registry.request import Request
from fakecp.server import decoding, negotiation, paths, responses
from fakecp.server.paths import Target
from fakecp.server.rendering import Renderer
from fakecp.server.traffic import Traffic

_ON_COLLECTION = ("list", "watch", "deletecollection", "create")
_CONNECTIONS = ("exec", "attach", "portforward", "proxy")
_WITHIN_THEMSELVES = (("", "namespaces"), ("project.openshift.io", "projects"))
"""A RoleBinding in a namespace can grant rights on that namespace."""


class ResourceEndpoint:
    def __init__(self, registry: Registry, traffic: Traffic) -> None:
        self._registry, self._traffic = registry, traffic

    async def serve(self, user: User, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        agent = headers.get("user-agent", "")
        pairs = urllib.parse.parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True)
        query = dict(reversed(pairs))
        access = _access(user, target, scope.get("method", "GET"), query)
        warnings: list[str] = []
        try:
            self._authorize(access)
            request = self._request(user, access.verb, target, query)
            request.user_agent, request.warnings = agent, warnings
            request.query_string = scope["query_string"].decode("latin-1")
            form = negotiation.choose(headers.get("accept", ""), request)
            if request.verb not in ("get", "list", "watch") and request.subresource not in _CONNECTIONS:
                decoding.attach_body(request, headers.get("content-type", ""), await decoding.read_body(receive))
                access.name = access.name or str(meta.dig(request.body, "metadata", "name") or "")

            async def answer() -> Response:
                reply = await self._registry.execute(request)
                return Renderer(request, form, self._registry.backend.clock).response(reply)

            response = await self._traffic.disturb(access, agent, answer)
        except StatusError as error:
            response = responses.refusal(error)
        if response is not None:
            responses.add_warnings(response, warnings)
        await self._traffic.deliver(access, agent, response, scope, receive, send)

    def _authorize(self, access: Access) -> None:
        allowed = self._registry.backend.authorizer.allows(access)
        self._traffic.note_need(access, allowed=allowed)
        if not allowed:
            self._registry.authorize(access)

    def _request(self, user: User, verb: str, target: Target, query: dict[str, str]) -> Request:
        served = self._registry.backend.catalog.find(target.group, target.version, target.plural)
        if served is None or (target.subresource and target.subresource not in served.subresources):
            raise NotFound.route()
        if bool(target.namespace) != served.resource.namespaced and (target.namespace or target.name):
            raise NotFound.route()
        if (target.rest and target.subresource != "proxy") or (target.name and served.verbs() == ["create"]):
            raise NotFound.route()
        across_namespaces = served.resource.namespaced and not target.namespace
        misplaced = verb == "create" and not target.subresource if target.name else verb not in _ON_COLLECTION
        if misplaced or (across_namespaces and verb not in ("list", "watch")):
            raise MethodNotAllowed.route()
        return Request(user, verb, served, target.namespace, target.name, target.subresource, query, rest=target.rest)


def _access(user: User, target: Target, method: str, query: dict[str, str]) -> Access:
    verb = paths.verb(method, target, query)
    name = target.name or (paths.selected_name(query) if verb in ("list", "watch") else "")
    namespace = target.name if (target.group, target.plural) in _WITHIN_THEMSELVES else target.namespace
    return Access(user, verb, target.group, target.plural, namespace, name, target.subresource)
