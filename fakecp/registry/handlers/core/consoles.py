"""What `exec` and `attach` share, and who answers them: a test's function, an annotation, or fakecp itself."""

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable, Sequence

from fakecp.api import meta
from fakecp.api.errors import BadRequest
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import PODS
from fakecp.calls import connections
from fakecp.calls.connections import STDERR, STDIN, STDOUT, Console, RemoteCommand
from fakecp.domain import pods
from fakecp.registry import kubelets, options
from fakecp.registry.handler import Handler
from fakecp.registry.reaching import copying
from fakecp.registry.reaching.commands import Execution, Recorded
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Request
from fakecp.sdk.protocols import CommandResult, LogOptions, NodeAgent

NOT_FOUND, KILLED = 127, 137
QUIET_SECONDS = 1
"""How long, in real time, a scripted reply waits for more input that has not been ended."""
_CHANNELS = {"stdin": STDIN, "stdout": STDOUT, "stderr": STDERR}
_FROM_NOW_ON = LogOptions(follow=True, tail_lines=0)

Answer = Callable[[Console], Awaitable[int]]


class ConsoleHandler(Handler):
    async def connect(self, request: Request, kind: str, command: Sequence[str] | None) -> RemoteCommand:
        """An attach has no command."""
        asked: Object = {name: True for name in (*_CHANNELS, "tty") if options.flag(request.query, name)}
        meta.put(asked, "container", request.query.get("container"))
        asked |= {} if command is None else {"command": list(command) or None}
        await kubelets.admit_connection(self.backend, request, kind, asked)
        pod = (await self.require(request)).object
        container = kubelets.chosen_container(pod, asked.get("container", ""))
        agent = kubelets.agent_of(self.backend, request, pod)
        if not (channels := frozenset(number for name, number in _CHANNELS.items() if name in asked)):
            raise BadRequest("you must specify at least 1 of stdin, stdout, stderr")
        if command is not None and not command:
            raise BadRequest("you must specify at least one command for the container")
        agent.require_running(pod, container)
        where = (request.user.name, request.namespace, request.name, container)
        execution = Execution(self.backend.clock.now(), *where, command or (), "tty" in asked)
        answer = self._answer(agent, pod, execution)

        async def run(console: Console) -> int:
            self.backend.commands.record(execution)
            answering = answer(Recorded(console, execution))
            # A command dies with its container. The output of an attach ends by itself.
            watching = [_until_ended(agent, pod, container)] if command else []
            execution.exit_code = await connections.first_of(answering, *watching)
            return execution.exit_code

        return RemoteCommand(channels, execution.tty, run)

    def _answer(self, agent: NodeAgent, pod: Object, execution: Execution) -> Answer:
        container, command = execution.container, execution.command
        if answerer := self.backend.commands.answerer_for(pod, container, command):
            return functools.partial(answerer.answer, execution)
        if not command:
            return functools.partial(_follow_output, agent, pod, container)
        if reply := agent.execute(pod, container, command):
            return functools.partial(_scripted, reply)
        if command[0] in copying.COMMANDS and (copy := self._files(agent, pod, container).answer(command)):
            return copy
        ways = f"has no reply to {quote(' '.join(command))}, nor has a function of cluster.exec.answer"
        return functools.partial(_missing, f"fakecp: the annotation fakecp.test/exec {ways}\n")

    def _files(self, agent: NodeAgent, pod: Object, container: str) -> copying.ContainerFiles:
        copied = self.backend.commands.copied
        if copied:
            alive = {run for each in StoreReader(self.backend.store).list(PODS) for run in _ids(each).values()}
            for ended in copied.keys() - alive:
                del copied[ended]
        folder = next((c.get("workingDir", "/") for _, c in pods.containers(pod) if c["name"] == container), "/")
        own = copied.setdefault(_ids(pod).get(container, ""), {})
        return copying.ContainerFiles(agent.files(pod, container), own, folder, self.backend.clock.now())


def _ids(pod: Object) -> dict[str, str]:
    """A container gets a new one at each restart."""
    groups = ("initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses")
    return {each["name"]: each.get("containerID", "") for group in groups for each in pod["status"].get(group, ())}


async def _scripted(reply: CommandResult, console: Console) -> int:
    await console.write(STDOUT, reply.stdout.encode())
    await console.write(STDERR, reply.stderr.encode())
    with contextlib.suppress(asyncio.TimeoutError):
        while await asyncio.wait_for(console.read(), QUIET_SECONDS):
            pass
    return reply.exit_code


async def _missing(complaint: str, console: Console) -> int:
    await console.write(STDERR, complaint.encode())
    return NOT_FOUND


async def _until_ended(agent: NodeAgent, pod: Object, container: str) -> int:
    async with contextlib.aclosing(agent.logs(pod, container, _FROM_NOW_ON)) as output:
        async for _ in output:
            pass
    return KILLED


async def _follow_output(agent: NodeAgent, pod: Object, container: str, console: Console) -> int:
    async def swallow_input() -> None:
        while await console.read():
            pass

    swallowing = asyncio.create_task(swallow_input())
    try:
        async with contextlib.aclosing(agent.logs(pod, container, _FROM_NOW_ON)) as output:
            async for data in output:
                await console.write(STDOUT, data)
    finally:
        swallowing.cancel()
    return 0
