"""The programs that `--program IMAGE=COMMAND` adds."""

import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.controllers.runtime.controller import Context, Controller
from fakecp.controllers.runtime.programs import Process, Program


def programs(commands: Mapping[str, str], server: str) -> list[Program]:
    return [_program(image, _words(image, command), server) for image, command in commands.items()]


def _words(image: str, command: str) -> list[str]:
    try:
        first, *rest = shlex.split(command) or [""]
    except ValueError as error:
        raise UsageError(f"the command for {image} cannot be read: {error}") from None
    # Looked up now, so that a pod's PATH cannot choose another.
    if (found := shutil.which(first)) is None:
        raise UsageError(f"the command for {image} was not found: {first!r}")
    return [str(Path(found).absolute()), *rest]


def _program(image: str, command: list[str], server: str) -> Program:
    def matches(container: Object) -> bool:
        """An image without a tag stands for all of its tags and digests."""
        used = container["image"]
        return bool(used == image or used.startswith(f"{image}@") or _is_tag_of(image, used))

    def start(context: Context, process: Process) -> Controller[Any]:
        from fakecp.controllers.local_commands.command import LocalCommand

        return LocalCommand(context, process, command, server)

    return Program(image, matches, start)


def _is_tag_of(image: str, used: str) -> bool:
    return used.startswith(f"{image}:") and "/" not in used.removeprefix(image)
