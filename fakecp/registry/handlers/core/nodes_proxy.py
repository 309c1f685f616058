import orjson

from fakecp.registry import kubelets
from fakecp.registry.handler import Handler
from fakecp.registry.request import Plain, Reply, Request


class Proxy(Handler):
    async def get(self, request: Request) -> Reply:
        await kubelets.admit_connection(self.backend, request, "NodeProxyOptions", {"path": request.rest})
        page = kubelets.agent(self.backend).page((await self.require(request)).object, request.rest)
        return (
            Plain("text/plain", page.encode())
            if isinstance(page, str)
            else Plain("application/json", orjson.dumps(page))
        )


HANDLER = Proxy
