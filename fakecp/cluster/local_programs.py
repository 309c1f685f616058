"""The programs that `--program IMAGE=COMMAND` adds."""

import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from fakecp.api import meta, pods
from fakecp.api.errors import UsageError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.protocols import Reader
from fakecp.api.resources import PODS, SERVICES
from fakecp.api.webhooks import Address
from fakecp.controllers.runtime.controller import Context, Controller
from fakecp.controllers.runtime.programs import Process, Program
from fakecp.controllers.runtime.worker import Worker


def programs(commands: Mapping[str, str], server: str, passed: Sequence[str]) -> list[Program]:
    return [_program(image, _words(image, command), server, passed) for image, command in commands.items()]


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
    def matches(container: Object) -> bool:
        """An image without a tag stands for all of its tags and digests."""
        used = container["image"]
        return bool(used == image or used.startswith(f"{image}@") or _is_tag_of(image, used))

    def start(context: Context, process: Process) -> Controller[Any]:
        from fakecp.controllers.local_commands.command import LocalCommand

        return LocalCommand(context, process, command, server, passed)

    return Program(image, matches, start, answers_probes=True)


def _is_tag_of(image: str, used: str) -> bool:
    return used.startswith(f"{image}:") and "/" not in used.removeprefix(image)


def address_of(workers: Iterable[Worker], reader: Reader, service_key: ObjectKey, port: int) -> Address | None:
    """A Service that selects a local command's pod leads to its target port on loopback."""
    from fakecp.controllers.local_commands.command import LocalCommand

    spec = meta.dig(reader.find(SERVICES, service_key), "spec") or {}
    target = next((each["targetPort"] for each in spec.get("ports", ()) if each["port"] == port), None)
    for process in (worker.controller.process for worker in workers if isinstance(worker.controller, LocalCommand)):
        pod = reader.find(PODS, meta.key(process.pod))
        if not (pod and spec.get("selector") and meta.namespace(pod) == service_key.namespace):
            continue
        if spec["selector"].items() <= meta.labels(pod).items() and (number := pods.port_number(pod, target)):
            return "127.0.0.1", number
    return None
