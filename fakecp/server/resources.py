"""Requests on resources: from HTTP into the registry, and back."""

import functools
from collections.abc import Callable

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.users import Access, User
from fakecp.calls.connections import Connection
from fakecp.registry import options
from fakecp.registry.registry import Registry
from fakecp.registry.request import Events, Listing, Request, Single
from fakecp.sdk.serving import Answered
from fakecp.server import decoding, elsewhere, negotiation, paths, responses, routing
from fakecp.server.hooks import Hooks
from fakecp.server.metrics import Metrics
from fakecp.server.negotiation import PROTOBUF, Form
from fakecp.server.paths import Target
from fakecp.server.rendering import Renderer
from fakecp.server.traffic import Traffic

_CONNECTIONS = ("exec", "attach", "portforward", "proxy")
_WITHIN_THEMSELVES = (("", "namespaces"), ("project.openshift.io", "projects"))
"""A RoleBinding in a namespace can grant rights on that namespace."""


class ResourceEndpoint:
    def __init__(self, registry: Registry, traffic: Traffic, metrics: Metrics, hooks: Hooks) -> None:
        self._registry, self._traffic, self._metrics, self._hooks = registry, traffic, metrics, hooks

    async def serve(self, user: User, target: Target, scope: Scope, receive: Receive, send: Send) -> None:
        headers = scope["header"]
        agent = headers.get("user-agent", "")
        query_string = scope["query_string"].decode("latin-1")
        query, form = paths.parse_query(query_string) if query_string else {}, None
        access = access_of(user, target, scope.get("method", "GET"), query)
        warnings: list[str] = []
        resets = self._traffic.resets
        request, apis = None, self._registry.backend.api_services
        try:
            self._authorize(access)
            if api := elsewhere.api_service(apis, scope["path"]):
                answer = functools.partial(elsewhere.forward, apis, api, scope, receive)
            else:
                scope["request"] = request = self._request(user, access.verb, target, query)
                request.user_agent, request.warnings = agent, warnings
                request.query_string = query_string
                form = negotiation.for_request(headers.get("accept", ""), request)
                if request.verb not in ("get", "list", "watch") and request.subresource not in _CONNECTIONS:
                    decoding.attach_body(request, headers.get("content-type", ""), await decoding.read_body(receive))
                    access.name = access.name or str(meta.dig(request.body, "metadata", "name") or "")
                answer = functools.partial(self._execute, request, form, scope, receive)
            response = await self._traffic.disturb(access, agent, answer, request)
        except StatusError as error:
            scope["outcome"] = error
            response = responses.refusal(
                error, form.media if form else negotiation.for_refusal(headers.get("accept", ""))
            )
        if response is not None:
            responses.add_warnings(response, warnings)
        self._traffic.record(access, agent, response, resets)
        code = response.status_code if response else 0
        if self._hooks.is_observed:
            self._hooks.tell(Answered(access, target.version, agent, (scope.get("client") or ("",))[0], code))
        with self._metrics.counting(request, access.name, code):
            await self._traffic.deliver(access, response, scope, receive, send)

    async def _execute(self, request: Request, form: Form, scope: Scope, receive: Receive) -> Response:
        scope["outcome"] = reply = await self._registry.execute(request)
        if isinstance(reply, Connection):
            return await elsewhere.connect(self._registry.backend, reply, scope, receive)
        if form.media == PROTOBUF and isinstance(reply, Single | Listing | Events):
            return self._in_protobuf(request, form, reply)
        return Renderer(request, form, self._registry.backend.clock).response(reply)

    @functools.cached_property
    def _in_protobuf(self) -> Callable[[Request, Form, Single | Listing | Events], Response]:
        from fakecp.server import protobuf_replies

        encodings = protobuf_replies.Encodings(self._registry.backend.store)
        return lambda request, form, reply: protobuf_replies.Renderer(request, form, encodings).response(reply)

    def _authorize(self, access: Access) -> None:
        allowed = self._registry.backend.authorizer.allows(access)
        self._traffic.note_need(access, allowed=allowed)
        if not allowed:
            self._registry.authorize(access)

    def _request(self, user: User, verb: str, target: Target, query: dict[str, str]) -> Request:
        # A proxy also takes OPTIONS, which is no verb.
        verb = verb or ("get" if target.subresource == "proxy" else "")
        served = routing.find(self._registry.backend.catalog, verb, target)
        if query and target.subresource != "proxy":
            options.check_common(verb, query)
        name = "" if verb == "create" and not target.subresource else target.name
        return Request(user, verb, served, target.namespace, name, target.subresource, query, rest=target.rest)


def access_of(user: User, target: Target, method: str, query: dict[str, str]) -> Access:
    verb = paths.verb(method, target, query)
    name = target.name or (paths.selected_name(query) if verb in ("list", "watch") else "")
    namespace = target.name if (target.group, target.plural) in _WITHIN_THEMSELVES else target.namespace
    return Access(user, verb, target.group, target.plural, namespace, name, target.subresource)
