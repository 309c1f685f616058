"""The programs that `--program IMAGE=COMMAND` adds."""

import dataclasses
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import UsageError
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import PODS, SERVICES
from fakecp.calls.webhooks import Address
from fakecp.cluster.config import Config
from fakecp.domain import pods
from fakecp.sdk.controller import Context, Controller, Host, Program
from fakecp.sdk.extension import Extension
from fakecp.sdk.process import Process


def extension(config: Config, server: str) -> Extension:
    commands = {image: _words(image, command) for image, command in config.programs.items()}
    return Extension("programs", programs=[_program(*each, server, config.program_env) for each in commands.items()])


def _words(image: str, command: str) -> list[str]:
    try:
        first, *rest = shlex.split(command) or [""]
    except ValueError as error:
        raise UsageError(f"the command for {image} cannot be read: {error}") from None
    # Looked up now, so that a pod's PATH cannot choose another.
    if (found := shutil.which(first)) is None:
        raise UsageError(f"the command for {image} was not found: {first!r}")
    return [str(Path(found).absolute()), *rest]


def _program(image: str, command: list[str], server: str, passed: Sequence[str]) -> Program:
    def start(context: Context, process: Process) -> Controller[Any]:
        from fakecp.controllers.local_commands.command import LocalCommand

        return LocalCommand(context, process, command, server, passed)

    return dataclasses.replace(Program.by_image(image, start), answers_probes=True)


def address_of(host: Host, service_key: ObjectKey, port: int) -> Address | None:
    """A Service that selects a local command's pod leads to its target port on loopback."""
    from fakecp.controllers.local_commands.command import LocalCommand

    spec = meta.dig(host.client.find(SERVICES, service_key), "spec") or {}
    target = next((each["targetPort"] for each in spec.get("ports", ()) if each["port"] == port), None)
    for process in (command.process for command in host.running(LocalCommand)):
        pod = host.client.find(PODS, meta.key(process.pod))
        if not (pod and spec.get("selector") and meta.namespace(pod) == service_key.namespace):
            continue
        if spec["selector"].items() <= meta.labels(pod).items() and (number := pods.port_number(pod, target)):
            return "127.0.0.1", number
    return None
