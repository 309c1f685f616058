"""How a container is stopped: its preStop hook, the signal, the end of its grace period, and its last words."""

from fakecp.api import meta
from fakecp.controllers.kubelet import handlers
from fakecp.controllers.kubelet.containers import KILLED, Container, Role, Run, Stop
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.pod_state import PodState

TERMINATED = 143
GRACE_AFTER_HOOK_SECONDS = 2
MESSAGE_BYTES, POD_MESSAGE_BYTES = 4096, 12 * 1024
LOG_LINES, LOG_BYTES = 80, 2048


def begin(look: Look, container: Container, run: Run, message: str, deadline: float, cause: str = "") -> None:
    """Without any grace, the hook is left out."""
    look.state.note("Killing", message, container)
    seconds = 0.0
    if deadline > look.now and "lifecycle" in container.spec:
        seconds = handlers.hook_seconds(look, container, "preStop")
        if failure := handlers.hook_failure(look, container, "preStop"):
            look.state.note("FailedPreStopHook", "PreStopHook failed", container, warning=True)
            look.findings.append(("failed", f"The preStop hook of container {container.name} failed: {failure}"))
    run.stop = Stop(deadline, look.now + seconds if seconds else None, cause)


def exit_code(look: Look, container: Container, stop: Stop) -> int | None:
    """None while it goes on running. The signal is sent at the first call after the hook has ended."""
    if stop.signalled_at is None:
        if stop.hook_ends_at is not None and not look.is_due(min(stop.hook_ends_at, stop.deadline)):
            return None
        stop.signalled_at = look.now
    killed_at = max(stop.deadline, stop.signalled_at + (0 if stop.hook_ends_at is None else GRACE_AFTER_HOOK_SECONDS))
    if (run := container.run) and run.terminate:
        run.terminate()
        return KILLED if run.program_exit is None and look.is_due(killed_at) else run.program_exit
    done_at = stop.signalled_at + look.setting("stop-after", container, 0)
    if not look.is_due(min(done_at, killed_at)):
        return None
    if done_at > killed_at:
        return KILLED
    # A server shuts down cleanly. Interrupted work must not count as done, or a drain would complete a Job.
    return TERMINATED if does_a_job(look.state, container) else 0


def does_a_job(state: PodState, container: Container) -> bool:
    return container.role is Role.REGULAR and meta.dig(meta.controller_of(state.pod), "kind") == "Job"


def last_words(look: Look, container: Container, run: Run, code: int) -> str:
    """The termination message. The containers of a pod share the room for theirs."""
    words: bytes = look.setting("termination-message", container, "").encode()[-MESSAGE_BYTES:]
    if code and not words and container.spec.get("terminationMessagePolicy") == "FallbackToLogsOnError":
        words = run.log.tail(LOG_LINES).encode()[-LOG_BYTES:]
    return words[: POD_MESSAGE_BYTES // len(look.state.containers)].decode(errors="ignore")
