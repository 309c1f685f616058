import urllib.parse

from fakecp.api import meta
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.registry import kubelets, options
from fakecp.registry.handler import Handler
from fakecp.registry.request import Executed, Reply, Request


class Exec(Handler):
    async def get(self, request: Request) -> Reply:
        command = urllib.parse.parse_qs(request.query_string, keep_blank_values=True).get("command", [])
        streams = {name: True for name in ("stdin", "stdout", "stderr", "tty") if options.flag(request.query, name)}
        asked: Object = streams | {"command": command}
        meta.put(asked, "container", request.query.get("container"))
        await kubelets.admit_connection(self.backend, request, "PodExecOptions", asked)
        pod = (await self.require(request)).object
        container = kubelets.chosen_container(pod, asked.get("container", ""))
        if not pods.node_name(pod):
            raise BadRequest(f"pod {request.name} does not have a host assigned")
        if not streams.keys() - {"tty"}:
            raise BadRequest("you must specify at least 1 of stdin, stdout, stderr")
        if not command:
            raise BadRequest("you must specify at least one command for the container")
        stdout, stderr, code = kubelets.agent_of(self.backend, request, pod).execute(pod, container, command)
        if "tty" in streams:
            stdout, stderr = (stdout + stderr).replace("\n", "\r\n"), ""
        return Executed(stdout if "stdout" in streams else "", stderr if "stderr" in streams else "", code)

    create = get


HANDLER = Exec
