"""A pod runs nothing, unless a container matches a program: a controller that lives as long as that container runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from fakecp.api import modules
from fakecp.api.meta import Object
from fakecp.controllers.runtime.controller import Context, Controller


@dataclass(frozen=True)
class Process:
    """A container as its program sees it. The program's Context acts under the pod's service account."""

    pod: Object
    container: Object
    env: Mapping[str, str]
    files: Mapping[str, bytes]
    """Mounted ConfigMaps and Secrets by absolute path, as they were when the container started."""
    log: Callable[[str], None]
    """Adds a line to what `kubectl logs` shows."""
    exit: Callable[[int], None]
    """Ends the container with this code. The program is stopped soon after."""
    pass_probe: Callable[[], None] = lambda: None
    """Lets the container become ready, for a program that `answers_probes`."""

    @property
    def arguments(self) -> list[str]:
        """Without the command itself."""
        return [*self.container.get("command", ())[1:], *self.container.get("args", ())]


@dataclass(frozen=True)
class Program:
    name: str
    matches: Callable[[Object], bool]
    """Takes a container."""
    start: Callable[[Context, Process], Controller[Any]]
    answers_probes: bool = False
    """Its container is not ready until the program says so."""


def by_command(command: str, location: str) -> Program:
    """`location` is `module:Class` below `fakecp.controllers`; the class takes a Context and a Process."""
    return Program(
        PurePosixPath(command).name,
        lambda container: container.get("command", ())[:1] == [command],
        lambda context, process: modules.load(f"fakecp.controllers.{location}")(context, process),
    )
