"""What a program knows of the container that it stands in for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fakecp.api.meta import Object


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
    report_probe: Callable[[str, str | None], None] = lambda probe, failure: None
    """For a program that `answers_probes`: what a probe, such as `livenessProbe`, finds from now on. None is a pass."""
    read_volume: Callable[[str], Mapping[str, bytes]] = lambda name: {}
    """The files that a volume holds now, without tokens."""
    on_terminate: Callable[[Callable[[], None]], None] = lambda handler: None
    """Names what SIGTERM does. The container then ends when the program exits, or when its grace period is over."""
    waive_back_off: Callable[[], None] = lambda: None
    """After this run, the container is restarted at once, however often it has ended before."""

    @property
    def arguments(self) -> list[str]:
        """Without the command itself."""
        return [*self.container.get("command", ())[1:], *self.container.get("args", ())]
