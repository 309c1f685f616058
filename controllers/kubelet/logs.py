"""What one run of a container has printed."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from typing import NamedTuple

from fakecp.gocompat import times
from fakecp.sdk.protocols import LogOptions

MAX_LINES = 10_000


class Line(NamedTuple):
    number: int
    at: float
    text: str


class Log:
    """The annotation's text comes first, then what a program printed."""

    __slots__ = ("_closed", "_count", "_followers", "_printed", "_scripted", "_text")

    def __init__(self) -> None:
        self._text = ""
        self._scripted: list[Line] = []
        self._printed: deque[Line] | None = None
        self._count = 0
        self._closed = False
        self._followers: list[asyncio.Event] = []

    def show(self, text: str, now: float) -> None:
        """Lines that stay keep their time, so that a follower gets only the new ones."""
        if text == self._text:
            return
        lines, kept = re.findall(r"[^\n]*\n|[^\n]+", text), []
        for old, new in zip(self._scripted, lines, strict=False):
            if old.text.rstrip("\n") != new.rstrip("\n"):
                break
            kept.append(old._replace(text=new))
        self._text, self._scripted = text, kept + [self._line(each, now) for each in lines[len(kept) :]]

    def print(self, text: str, now: float) -> None:
        self._printed = self._printed or deque(maxlen=MAX_LINES)
        self._printed.extend(self._line(f"{each}\n", now) for each in text.split("\n"))

    def forget_after(self, moment: float) -> None:
        while self._printed and self._printed[-1].at > moment:
            self._printed.pop()

    def tail(self, count: int) -> str:
        lines = self._lines()[-count:]
        return _joined(line.text for line in lines) if lines else ""

    def close(self) -> None:
        self._closed = True
        self._wake_followers()

    async def read(self, options: LogOptions) -> AsyncGenerator[bytes, None]:
        lines, room, unfinished = self._lines(), options.limit_bytes, False
        if options.tail_lines is not None:
            lines = lines[max(len(lines) - options.tail_lines, 0) :]
        self._followers.append(changed := asyncio.Event())
        try:
            while True:
                seen, closed = self._count, self._closed
                if texts := [_format(line, options) for line in lines if line.at >= options.since]:
                    chunk = ("\n" * unfinished + _joined(texts)).encode()[:room]
                    room, unfinished = room and room - len(chunk), not chunk.endswith(b"\n")
                    yield chunk
                if closed or not options.follow or room == 0:
                    return
                await changed.wait()
                changed.clear()
                lines = [line for line in self._lines() if line.number > seen]
        finally:
            self._followers.remove(changed)

    def _lines(self) -> list[Line]:
        return [*self._scripted, *(self._printed or ())]

    def _line(self, text: str, now: float) -> Line:
        self._count += 1
        self._wake_followers()
        return Line(self._count, now, text)

    def _wake_followers(self) -> None:
        for follower in self._followers:
            follower.set()


def _format(line: Line, options: LogOptions) -> str:
    return f"{times.micro_timestamp(line.at)[:-1]}000Z {line.text}" if options.timestamps else line.text


def _joined(texts: Iterable[str]) -> str:
    """Only the last line may lack its end."""
    *others, last = texts
    return "".join(text if text.endswith("\n") else f"{text}\n" for text in others) + last
