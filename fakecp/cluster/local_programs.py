"""The programs that `--program IMAGE=COMMAND` adds."""

import dataclasses
import functools
import shlex
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fakecp.api import meta
from fakecp.api.errors import UsageError
from fakecp.api.meta import ObjectKey
from fakecp.calls.webhooks import Address
from fakecp.cluster.config import Config
from fakecp.sdk.controller import Context, Controller, Host, Program
from fakecp.sdk.extension import Extension
from fakecp.sdk.process import Process

if TYPE_CHECKING:
    from fakecp.controllers.local_commands.machine import Machine


def extension(config: Config, server: str) -> Extension:
    @functools.cache
    def machine() -> "Machine":
        from fakecp.controllers.local_commands.machine import Machine

        return Machine(server, config.program_env, config.program_network)

    commands = {image: _words(image, command) for image, command in config.programs.items()}
    return Extension("programs", programs=[_program(*each, machine) for each in commands.items()])


def _words(image: str, command: str) -> list[str]:
    try:
        first, *rest = shlex.split(command) or [""]
    except ValueError as error:
        raise UsageError(f"the command for {image} cannot be read: {error}") from None
    # Looked up now, so that a pod's PATH cannot choose another.
    if (found := shutil.which(first)) is None:
        raise UsageError(f"the command for {image} was not found: {first!r}")
    return [str(Path(found).absolute()), *rest]


def _program(image: str, command: list[str], machine: Callable[[], "Machine"]) -> Program:
    def start(context: Context, process: Process) -> Controller[Any]:
        from fakecp.controllers.local_commands.command import LocalCommand

        return LocalCommand(context, process, command, machine())

    return dataclasses.replace(Program.by_image(image, start), answers_probes=True)


def address_of_pod(host: Host, pod_key: ObjectKey, port: int) -> Address | None:
    """Where on this machine a port of a pod is reached, if a local command runs in it."""
    from fakecp.controllers.local_commands.command import LocalCommand

    commands = [each for each in host.running(LocalCommand) if meta.key(each.process.pod) == pod_key]
    networks = (each.network for each in sorted(commands, key=lambda each: port not in each.ports))
    return next((network.address(port) for network in networks if network), None)
