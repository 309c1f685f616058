from fakecp.api import meta, pods
from fakecp.api.errors import BadRequest, ServiceUnavailable
from fakecp.api.meta import Object
from fakecp.registry.reading import Reading
from fakecp.registry.request import Reply, Request, Stream


class Log(Reading):
    async def get(self, request: Request) -> Reply:
        pod = (await self.require(request)).object
        container = chosen_container(pod, request.query.get("container", ""))
        if self.backend.node_agent is None:
            raise ServiceUnavailable("no kubelet runs in this cluster, so there are no logs")
        return Stream("text/plain", self.backend.node_agent.logs(pod, container, request.query))


def chosen_container(pod: Object, asked: str) -> str:
    regular = [container["name"] for container in pod["spec"]["containers"]]
    everyone = [container["name"] for _, container in pods.containers(pod)]
    if asked and asked not in everyone:
        raise BadRequest(f"container {asked} is not valid for pod {meta.name(pod)}")
    if not asked and len(regular) > 1:
        choice = f"choose one of: [{' '.join(everyone)}]"
        raise BadRequest(f"a container name must be specified for pod {meta.name(pod)}, {choice}")
    return asked or str(regular[0])


HANDLER = Log
