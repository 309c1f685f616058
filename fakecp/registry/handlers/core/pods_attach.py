from fakecp.registry.handlers.core.consoles import ConsoleHandler
from fakecp.registry.request import Reply, Request


class Attach(ConsoleHandler):
    async def get(self, request: Request) -> Reply:
        return await self.connect(request, "PodAttachOptions", None)

    create = get


HANDLER = Attach
