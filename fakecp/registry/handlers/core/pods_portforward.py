import urllib.parse

from fakecp.api import meta
from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.resources import PODS
from fakecp.calls.connections import PortForward
from fakecp.calls.webhooks import Address
from fakecp.domain import pods
from fakecp.registry import kubelets
from fakecp.registry.handler import Handler
from fakecp.registry.reaching import destinations
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Reply, Request


class Forward(Handler):
    async def get(self, request: Request) -> Reply:
        ports = _ports(request.query_string)
        await kubelets.admit_connection(
            self.backend, request, "PodPortForwardOptions", {"ports": ports} if ports else {}
        )
        pod = (await self.require(request)).object
        kubelets.agent_of(self.backend, request, pod).require_running(pod, "")

        def locate(port: int) -> Address:
            now = StoreReader(self.backend.store).find(PODS, request.key)
            if now is None or meta.uid(now) != meta.uid(pod) or pods.phase(now) in ("Succeeded", "Failed"):
                raise ValueError("failed to find sandbox: not found")
            if address := self.backend.destinations.of_pod(now, port):
                return address
            raise ValueError(destinations.advice_for_pod(now, port))

        return PortForward(ports, f"pod {request.name}, uid {meta.uid(pod)}", locate)

    create = get


def _ports(query: str) -> list[int]:
    given = urllib.parse.parse_qs(query, keep_blank_values=True).get("ports", [])
    ports = []
    for text in (part for each in given for part in each.split(",")):
        if not (text.isascii() and text.isdigit()):
            raise BadRequest(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: invalid syntax")
        if len(text.lstrip("0")) > 5 or int(text) >= 2**16:
            raise BadRequest(f"cannot convert to []int32: strconv.ParseUint: parsing {quote(text)}: value out of range")
        ports.append(int(text))
    return ports


HANDLER = Forward
