"""What was executed in pods, and the functions of a test that answer."""

import asyncio
import fnmatch
import secrets
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from fakecp.api.meta import Object
from fakecp.calls.connections import Console
from fakecp.registry.reaching.choice import PodChoice
from fakecp.sdk.resets import Resets

LOG_SIZE = 1_000
KEPT_INPUT_BYTES = 64 * 1024


@dataclass(eq=False)
class Execution:
    at: float
    user: str
    namespace: str
    pod: str
    container: str
    command: Sequence[str]
    """Empty for an attach."""
    tty: bool
    stdin: bytes = b""
    """The beginning of what was read."""
    exit_code: int | None = None


@dataclass(frozen=True, kw_only=True)
class CommandChoice(PodChoice):
    container: str = ""
    command: str = "*"
    """A pattern for the words, joined by spaces."""
    attach: bool = False

    def takes(self, pod: Object, container: str, command: Sequence[str]) -> bool:
        line = " ".join(command)
        fits = self.attach != bool(command) and (line == self.command or fnmatch.fnmatchcase(line, self.command))
        return fits and self.container in ("", container) and self.covers(pod, container)


@dataclass(eq=False)
class Call:
    """An execution that waits for a function's exit code."""

    execution: Execution
    console: Console
    exit_code: int = 0
    over: asyncio.Event = field(default_factory=asyncio.Event)
    id: str = field(default_factory=secrets.token_hex)


class Answerer:
    """One function of a test, for as long as that stays connected."""

    def __init__(self, choice: CommandChoice) -> None:
        self.choice = choice
        self.announced: asyncio.Queue[Call | None] = asyncio.Queue()
        """None dismisses it."""
        self.open: dict[str, Call] = {}

    async def answer(self, execution: Execution, console: Console) -> int:
        call = Call(execution, console)
        self.open[call.id] = call
        self.announced.put_nowait(call)
        try:
            await call.over.wait()
            return call.exit_code
        finally:
            call.over.set()
            del self.open[call.id]


class Commands:
    def __init__(self, resets: Resets) -> None:
        self.log: deque[Execution] = deque(maxlen=LOG_SIZE)
        self.overflow = 0
        self.answerers: list[Answerer] = []
        """The newest comes first."""
        self.copied: dict[str, dict[str, bytes | None]] = {}
        """The files that were copied into each container, by its ID. None is a folder."""
        self.next_reset = asyncio.Event()
        resets.call(self._start_over, on_restore=False)

    def record(self, execution: Execution) -> None:
        self.overflow += len(self.log) == LOG_SIZE
        self.log.append(execution)

    def clear_log(self) -> None:
        self.log.clear()
        self.overflow = 0

    def answerer_for(self, pod: Object, container: str, command: Sequence[str]) -> Answerer | None:
        return next((each for each in self.answerers if each.choice.takes(pod, container, command)), None)

    def _start_over(self) -> None:
        self.next_reset.set()
        self.next_reset = asyncio.Event()
        for answerer in self.answerers:
            answerer.announced.put_nowait(None)
        self.answerers.clear()
        self.copied.clear()
        self.clear_log()


class Recorded:
    """A console whose input goes into the record."""

    def __init__(self, console: Console, execution: Execution) -> None:
        self._console, self._execution = console, execution

    async def read(self) -> bytes:
        data = await self._console.read()
        self._execution.stdin += data[: KEPT_INPUT_BYTES - len(self._execution.stdin)]
        return data

    async def write(self, channel: int, data: bytes) -> None:
        await self._console.write(channel, data)
