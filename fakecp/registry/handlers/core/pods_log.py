from fakecp.api import field
from fakecp.api.errors import BadRequest, Invalid
from fakecp.api.field import Errors
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.registry import kubelets, options
from fakecp.registry.handler import Handler
from fakecp.registry.request import Plain, Reply, Request, Stream
from fakecp.sdk.protocols import LogOptions


class Log(Handler):
    async def get(self, request: Request) -> Reply:
        wanted = self._options(request)
        pod = (await self.require(request)).object
        container = kubelets.chosen_container(pod, request.query.get("container", ""))
        if not pods.node_name(pod):
            return Plain("text/plain", b"", 204)
        return Stream("text/plain", kubelets.agent_of(self.backend, request, pod).logs(pod, container, wanted))

    def _options(self, request: Request) -> LogOptions:
        query = request.query
        follow, previous, stamps = (bool(options.flag(query, name)) for name in ("follow", "previous", "timestamps"))
        tail, limit, seconds = (options.integer(query, name) for name in ("tailLines", "limitBytes", "sinceSeconds"))
        try:
            since = times.parse_timestamp(query["sinceTime"]) if query.get("sinceTime") else 0
        except ValueError as error:
            raise BadRequest(str(error)) from None
        if problems := list(_problems(request, tail, limit, seconds)):
            raise Invalid.of("", "PodLogOptions", request.name, problems)
        return LogOptions(
            follow, previous, stamps, self.backend.clock.now() - seconds if seconds else since, tail, limit
        )


def _problems(request: Request, tail: int | None, limit: int | None, seconds: int | None) -> Errors:
    if tail is not None and tail < 0:
        yield field.invalid("tailLines", tail, "must be greater than or equal to 0")
    if limit is not None and limit < 1:
        yield field.invalid("limitBytes", limit, "must be greater than 0")
    if seconds is not None and "sinceTime" in request.query:
        yield field.forbidden("[]", "at most one of `sinceTime` or `sinceSeconds` may be specified")
    elif seconds is not None and seconds < 1:
        yield field.invalid("sinceSeconds", seconds, "must be greater than 0")
    if "stream" in request.query:
        yield field.forbidden("stream", "may not be specified")


HANDLER = Log
