"""What a controller is: a reconciler that gets a key, reads current state and can safely run twice."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from fakecp.api import meta, users
from fakecp.api.clock import Clock
from fakecp.api.entropy import Entropy
from fakecp.api.journal import Journal
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.protocols import Client
from fakecp.api.resources import Resource
from fakecp.api.users import User

if TYPE_CHECKING:
    from fakecp.controllers.runtime.events import EventRecorder
    from fakecp.controllers.runtime.manager import Manager
    from fakecp.controllers.runtime.programs import Program
    from fakecp.controllers.runtime.worker import Worker

K = TypeVar("K", bound=Hashable)
CONTROLLER_MANAGER = "kube-controller-manager"


@dataclass(frozen=True)
class Requeue:
    """Reconcile this key again at a time of the Clock. It replaces the key's earlier request."""

    at: float


@dataclass(frozen=True)
class Watch(Generic[K]):
    resource: Resource
    keys: Callable[[Object | None, Object | None], Iterable[K]]
    """From an object's old and new state to the keys to reconcile. It must be quick and must not write."""


def itself(old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
    return [meta.key(state) for state in (new or old,) if state]


def its_controller(kind: str) -> Callable[[Object | None, Object | None], Iterable[ObjectKey]]:
    def keys(old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        for state in (old, new):
            if state and (owner := meta.controller_of(state)) and owner["kind"] == kind:
                yield ObjectKey(meta.namespace(state), owner["name"])

    return keys


@dataclass(frozen=True)
class Environment:
    """What all controllers of one process share."""

    clock: Clock
    entropy: Entropy
    journal: Journal
    programs: Sequence[Program]
    root_ca: str = ""
    foreign: bool = False
    """The API server is not ours, so other kubelets and controllers may be at work in it."""


@dataclass(frozen=True)
class Context:
    client: Client
    events: EventRecorder
    environment: Environment
    worker: Worker
    """For `enqueue`, and for watches that begin later."""
    manager: Manager
    """For hosting further controllers."""


class Controller(Generic[K]):
    def __init__(self, context: Context) -> None:
        self.context = context
        self.client, self.events = context.client, context.events
        self.clock, self.journal = context.environment.clock, context.environment.journal

    def watches(self) -> Iterable[Watch[K]]:
        return ()

    def start(self) -> None:
        """Runs once, after the watches have reported what exists."""

    async def reconcile(self, key: K) -> Requeue | None:
        """A Conflict is retried at once and any other refusal with back-off. Other errors are reported as crashes."""
        raise NotImplementedError

    def advanced(self) -> None:
        """Runs once at the end of each advance of the Clock."""

    def rewind(self, since: float) -> bool:
        """The cluster and its clock have gone back to their state of `since`, and the watches have reported that.

        A controller is then replaced by a new one, so nothing that it remembers reaches the next test. One that has to
        go on, because it runs a process, drops its own state here and returns True.
        """
        return False

    def stop(self) -> None:
        """Runs once, when the controller is taken down."""


Factory = Callable[[Context], Controller[Any]]


@dataclass(frozen=True)
class Registration:
    name: str
    location: str
    """`module:Class`, below `fakecp.controllers`."""
    user: User
    manager: str = CONTROLLER_MANAGER
    """The name under which its writes own fields."""
    component: str = ""
    """The source of its events, if that is not its name."""
    aliases: tuple[str, ...] = ()

    @property
    def reads_as(self) -> User:
        """kube-controller-manager fills one cache for all its controllers, under its own name."""
        return User(f"system:{CONTROLLER_MANAGER}") if self.manager == CONTROLLER_MANAGER else self.user


def system_account(name: str) -> User:
    """The bootstrap policy binds each of kube-controller-manager's accounts to its role."""
    return users.service_account("kube-system", name)
