"""Local commands that run in the place of an image. Each counts as an operator from its first watch on."""

from typing import Protocol, runtime_checkable

from fakecp.api import meta, users
from fakecp.api.meta import Object
from fakecp.controllers.runtime.manager import Manager
from fakecp.sdk.process import Process


@runtime_checkable
class Command(Protocol):
    """A LocalCommand, which is not imported before a pod needs it."""

    process: Process
    pid: int | None
    crashed_with: int | None


class Programs:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._watching: list[Command] = []

    def note_watch(self, user: str) -> bool:
        """Whether a program acts as this user."""
        running = self._running(user)
        known = [each for each in self._watching if each.crashed_with is not None or each in self._running()]
        self._watching = known + [each for each in running if each not in known]
        return bool(running)

    def pids(self, user: str) -> list[int]:
        return [each.pid for each in self._running(user) if each.pid]

    def describe(self) -> list[Object]:
        return [
            {**meta.key(each.process.pod)._asdict(), "container": each.process.container["name"]}
            | {"crashedWith": each.crashed_with}
            for each in self._watching
        ]

    def forget_ended(self) -> None:
        running = self._running()
        self._watching = [each for each in self._watching if each in running and each.crashed_with is None]

    def _running(self, user: str = "") -> list[Command]:
        controllers: list[object] = [worker.controller for worker in self._manager.workers]
        commands = [each for each in controllers if hasattr(each, "pid") and isinstance(each, Command)]
        return [each for each in commands if user in ("", _user_of(each.process.pod))]


def _user_of(pod: Object) -> str:
    return users.service_account(meta.namespace(pod), pod["spec"].get("serviceAccountName", "default")).name
