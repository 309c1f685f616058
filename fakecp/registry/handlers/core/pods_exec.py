import urllib.parse

from fakecp.registry.handlers.core.consoles import ConsoleHandler
from fakecp.registry.request import Reply, Request


class Exec(ConsoleHandler):
    async def get(self, request: Request) -> Reply:
        command = urllib.parse.parse_qs(request.query_string, keep_blank_values=True).get("command", [])
        return await self.connect(request, "PodExecOptions", command)

    create = get


HANDLER = Exec
