"""One look at one pod, at one moment."""

from dataclasses import dataclass, field
from typing import Any

from fakecp.controllers.kubelet.containers import Container, Role
from fakecp.controllers.kubelet.pod_state import PodState


@dataclass(slots=True)
class Look:
    state: PodState
    now: float
    real_delays: bool
    """Whether the spec's own delays are kept, unless an annotation says otherwise."""
    wake: float | None = None
    """The next time at which something changes by itself."""
    findings: list[tuple[str, str]] = field(default_factory=list)
    """For the journal: an action, and a sentence on what went wrong."""

    def is_due(self, when: float) -> bool:
        if when > self.now:
            self.wake = min(when, self.wake or when)
        return when <= self.now

    def setting(self, name: str, container: Container, default: Any = None) -> Any:
        """What is said of the whole pod holds for its regular containers."""
        script = self.state.script
        if not script.values:
            return default
        return (script.inherited if container.role is Role.REGULAR else script.get)(name, container.name, default)

    def keeps_delays(self, container: Container) -> bool:
        return bool(self.state.script.inherited("real-delays", container.name, self.real_delays))
