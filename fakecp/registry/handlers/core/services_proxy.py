from fakecp.api.errors import NotFound, ServiceUnavailable
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import ENDPOINTS, PODS
from fakecp.calls.connections import Proxy
from fakecp.registry.handlers.core import proxies
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Request


class ServiceProxy(proxies.ProxyHandler):
    options_kind = "ServiceProxyOptions"

    async def locate(self, request: Request, scheme: str, port: str, asked: str) -> Proxy:
        reader, port_name = StoreReader(self.backend.store), port
        ports = (await self.require(request)).object["spec"].get("ports", ())
        numbers = {each.get("name", ""): each["port"] for each in ports}
        if (number := proxies.number(port)) is not None:
            if number not in numbers.values():
                raise ServiceUnavailable(f"no service port {number} found for service {quote(request.name)}")
            port_name = next(name for name in numbers if numbers[name] == number)
        if port_name in numbers and (named := self.backend.destinations.named_for(request.key, numbers[port_name])):
            return Proxy(scheme, named, f"{request.name}.{request.namespace}.svc:{numbers[port_name]}")
        if (endpoints := reader.find(ENDPOINTS, request.key)) is None:
            # Upstream names the resource of the request.
            raise NotFound.of(request.resource, request.name)
        if not endpoints.get("subsets"):
            raise ServiceUnavailable(f"no endpoints available for service {quote(request.name)}")
        ready = [
            (pod, each["port"])
            for subset in endpoints["subsets"]
            for each in subset.get("ports", ())
            for address in subset.get("addresses", ())
            if each.get("name", "") == port_name
            and (target := address.get("targetRef"))
            and (pod := reader.find(PODS, ObjectKey(target.get("namespace", ""), target.get("name", ""))))
            and {"ip": address["ip"]} in pod["status"].get("podIPs", ())
        ]
        if not ready:
            raise ServiceUnavailable(f"no endpoints available for service {quote(asked)}")
        pod, target_port = next((each for each in ready if self.backend.destinations.of_pod(*each)), ready[0])
        return self.to_pod(pod, scheme, target_port)


HANDLER = ServiceProxy
