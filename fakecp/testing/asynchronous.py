"""The kit for async tests. Every call runs in a thread, so that the other tasks of the test's loop go on."""

import asyncio
import inspect
from typing import Any


class Asynchronous:
    """Stands for an object of the kit: its methods are awaited, `with` is `async with`, and its parts are alike."""

    def __init__(self, target: Any) -> None:
        self.sync = target

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.sync, name)
        if not inspect.ismethod(member):
            return _wrapped(member)

        async def call(*arguments: Any, **keywords: Any) -> Any:
            return _wrapped(await asyncio.to_thread(member, *arguments, **keywords))

        return call

    def __dir__(self) -> list[str]:
        return ["sync", *dir(self.sync)]

    async def __aenter__(self) -> Any:
        return _wrapped(await asyncio.to_thread(self.sync.__enter__))

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.to_thread(self.sync.__exit__, *exception)


def _wrapped(value: Any) -> Any:
    return Asynchronous(value) if type(value).__module__.startswith(f"{__package__}.") else value
