"""Tell whoever registers a webhook or an APIService that no process will answer for it."""

from collections.abc import Iterable

from fakecp.api.meta import Object, ObjectKey
from fakecp.registry.reaching import destinations
from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.stored import Stored


class NamesServices(Stored):
    def services(self, obj: Object) -> Iterable[Object]:
        return filter(None, (hook["clientConfig"].get("service") for hook in obj.get("webhooks", ())))

    async def create(self, request: Request) -> Reply:
        return self._warned(request, await super().create(request))

    async def update(self, request: Request) -> Reply:
        return self._warned(request, await super().update(request))

    async def patch(self, request: Request) -> Reply:
        return self._warned(request, await super().patch(request))

    def _warned(self, request: Request, reply: Reply) -> Reply:
        for service in self.services(reply.object) if isinstance(reply, Single) and not request.subresource else ():
            key = ObjectKey(service["namespace"], service["name"])
            if self.backend.destinations.lacks_process(key, service["port"]):
                request.warnings.append(destinations.advice(key))
        return reply
