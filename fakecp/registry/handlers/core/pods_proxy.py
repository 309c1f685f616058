from fakecp.api.errors import BadRequest
from fakecp.calls.connections import Proxy, unreachable
from fakecp.registry.handlers.core import proxies
from fakecp.registry.request import Request


class PodProxy(proxies.ProxyHandler):
    options_kind = "PodProxyOptions"

    async def locate(self, request: Request, scheme: str, port: str, asked: str) -> Proxy:
        pod = (await self.require(request)).object
        if not pod["status"].get("podIP"):
            raise BadRequest("address not allowed")
        declared = (each["containerPort"] for member in pod["spec"]["containers"] for each in member.get("ports", ()))
        number = proxies.number(port) if port else next(declared, 443 if scheme == "https" else 80)
        if number is None:
            raise unreachable(f"dial tcp: lookup {pod['status']['podIP']}:{port}: no such host")
        return self.to_pod(pod, scheme, number)


HANDLER = PodProxy
