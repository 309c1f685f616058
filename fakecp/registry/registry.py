"""The one way in for every request on a resource."""

from collections.abc import Awaitable, Callable

from fakecp.api.errors import BadRequest, Invalid, MethodNotAllowed, NotFound
from fakecp.api.users import Access
from fakecp.registry import dispatch, refusals
from fakecp.registry.handler import Backend, Handler
from fakecp.registry.request import Reply, Request


class Registry:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._handlers: dict[type[Handler], Handler] = {}
        self.audited: Callable[[Request], Awaitable[Reply]] | None = None
        """With an audit log, this authorizes and carries out the requests that come from within the process."""
        backend.resets.call(self._handlers.clear)

    def authorize(self, access: Access) -> None:
        """Comes first, so that a stranger learns nothing of what exists."""
        self.backend.authorizer.require(access)

    async def execute(self, request: Request) -> Reply:
        """Carry out an authorized request."""
        served = request.served
        if request.subresource and request.subresource not in served.subresources:
            raise NotFound.route()
        verbs = served.verbs(request.subresource)
        # A watch takes the route of a list.
        if ("list" if request.verb == "watch" else request.verb) not in verbs:
            raise MethodNotAllowed.route()
        if served.strategy.deprecation:
            request.warnings.append(served.strategy.deprecation)
        if request.verb not in verbs:
            raise MethodNotAllowed.of(served.resource, request.verb)
        request.epoch = self.backend.store.epoch
        kind = dispatch.choose(served, request.subresource)
        if kind not in self._handlers:
            self._handlers[kind] = kind(self.backend)
        try:
            reply: Reply = await getattr(self._handlers[kind], request.verb)(request)
        except (BadRequest, Invalid) as error:
            refusals.note(self.backend, request, error)
            raise
        return reply
