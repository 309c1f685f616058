"""What a controller is: a reconciler that gets a key, reads current state and can safely run twice."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.api.users import User
from fakecp.sdk import modules
from fakecp.sdk.clock import Clock
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.events import EventRecorder
from fakecp.sdk.journal import Journal
from fakecp.sdk.process import Process
from fakecp.sdk.protocols import Cancel, Client, NodeAgent
from fakecp.sdk.resets import Resets

K = TypeVar("K", bound=Hashable)
C = TypeVar("C", bound="Controller[Any]")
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
    resets: Resets
    version: str
    """Of Kubernetes, such as `v1.34.3`."""
    root_ca: str = ""
    foreign: bool = False
    """The API server is not ours, so other kubelets and controllers may be at work in it."""
    real_delays: bool = False
    """The kubelet keeps the delays that a pod's spec names."""


class Queue(Protocol):
    """The keys that wait for one controller."""

    name: str

    @property
    def pending(self) -> Collection[Hashable]: ...

    def enqueue(self, key: Hashable) -> None: ...

    def enqueue_at(self, key: Hashable, when: float) -> None: ...

    def watch(self, watch: Watch[Any]) -> Cancel: ...

    def retry_failed(self) -> None: ...

    def own(self, other: Queue) -> None:
        """Stop a controller that this one has started when this one ends or is replaced."""

    def stop(self) -> None: ...


class Host(Protocol):
    """What runs the controllers of one process."""

    client: Client
    programs: Sequence[Program]
    node_agent: NodeAgent | None
    """The kubelet sets this, and the API server turns to it for logs, commands and usage."""

    def host(self, name: str, factory: Factory, client: Client, component: str = "") -> Queue: ...

    def running(self, kind: type[C]) -> list[C]: ...


@dataclass(frozen=True)
class Context:
    client: Client
    events: EventRecorder
    environment: Environment
    worker: Queue
    """For `enqueue`, and for watches that begin later."""
    manager: Host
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

    def lane(self, key: K) -> Hashable:
        """Beside another API server, keys of different lanes may be reconciled at the same time."""
        return None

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
class Program:
    """A controller that lives as long as a container runs. Other containers run nothing."""

    name: str
    matches: Callable[[Object], bool]
    """Takes a container."""
    start: Callable[[Context, Process], Controller[Any]] | str
    answers_probes: bool = False
    """Its container is not ready until the program says so."""

    @classmethod
    def by_image(cls, image: str, start: Callable[[Context, Process], Controller[Any]] | str) -> Program:
        """An image without a tag stands for all of its tags and digests."""

        def matches(container: Object) -> bool:
            used: str = container["image"]
            is_tag = used.startswith(f"{image}:") and "/" not in used.removeprefix(image)
            return used == image or used.startswith(f"{image}@") or is_tag

        return cls(image, matches, start)

    @classmethod
    def by_command(cls, command: str, start: Callable[[Context, Process], Controller[Any]] | str) -> Program:
        return cls(command.rpartition("/")[2], lambda container: container.get("command", ())[:1] == [command], start)

    def factory(self, process: Process) -> Factory:
        start: Callable[[Context, Process], Controller[Any]] = modules.resolve(self.start)
        return lambda context: start(context, process)


@dataclass(frozen=True)
class ControllerEntry:
    """A controller as `--controllers` names it."""

    name: str
    factory: Factory | str
    user: User
    manager: str = CONTROLLER_MANAGER
    """The name under which its writes own fields."""
    component: str = ""
    """The source of its events, if that is not its name."""
    aliases: tuple[str, ...] = ()
    on_by_default: bool = True
    subjects: tuple[Resource, ...] = ()
    """If given, it has no work until an object of one of these exists, and is not even imported before."""
    shares_cache: bool = False
    """It reads from kube-controller-manager's cache although it is none of its controllers."""

    @property
    def reads_as(self) -> User:
        """kube-controller-manager fills one cache for all its controllers, under its own name."""
        shares = self.shares_cache or self.manager == CONTROLLER_MANAGER
        return User(f"system:{CONTROLLER_MANAGER}") if shares else self.user


def system_account(name: str) -> User:
    """The bootstrap policy binds each of kube-controller-manager's accounts to its role."""
    return users.service_account("kube-system", name)
