"""What the server knows of one operator. To the server, an operator is a user and some processes."""

import time
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.users import Access
from fakecp.control.operators import fields
from fakecp.storage.store import Change

QUIET_SECONDS, PATIENCE_SECONDS = 0.05, 3.0
MAX_SECONDS = 500
KEPT_WRITES = 10_000
FUTILE_REQUESTS = 5
BACKGROUND = ("events", "leases")
"""A healthy operator writes these at any time, and nothing depends on them."""

Phase = Literal["starting", "running", "stopped", "crashed"]
Watched = tuple[str, str, str]


def collection_of(access: Access) -> str:
    return f"{access.resource}.{access.group}" if access.group else access.resource


def watched(access: Access) -> Watched:
    return collection_of(access), access.namespace, access.name


def check_times(*times: float | None) -> None:
    if not all(0 < each <= MAX_SECONDS for each in times if each is not None):
        raise ValueError(f"quiet and patience must lie above 0, and at {MAX_SECONDS} seconds at most")


def is_background(collection: str) -> bool:
    return collection.partition(".")[0] in BACKGROUND


class Written(NamedTuple):
    change: Change
    manager: str

    def describe(self) -> Object:
        change, obj = self.change, self.change.record.object
        before = change.previous.object if change.previous and not change.deleted else None
        taken = fields.taken(before, obj) if before else ()
        return {
            "object": fields.title(obj),
            "resource": change.collection,
            **change.key._asdict(),
            "uid": meta.uid(obj),
            "revision": change.record.revision,
            "effect": "deleted" if change.deleted else "changed" if before else "created",
            "manager": self.manager,
            "fields": [fields.text(path) for path in fields.changed(before, obj)] if before else [],
            "taken": [{"manager": manager, "field": path} for manager, path in taken],
        }


@dataclass
class Operator:
    name: str
    user: str
    token: str = ""
    """Only for one without a service account."""
    quiet: float = QUIET_SECONDS
    patience: float = PATIENCE_SECONDS
    pids: Callable[[], list[int]] = list
    is_program: bool = False
    can_restart: bool = True
    """A program that is meant to end, such as a Job's, is only waited for."""
    ready_by: float = 0.0
    """Until when a program's pods are waited for, after its start."""
    phase: Phase = "stopped"
    """`starting` lasts until its first watch."""
    crash: str = ""
    severed: bool = False
    """It is as good as dead: its requests are dropped until it starts anew."""
    is_blinded: bool = False
    """An exploration holds some of its events, and will let them go."""

    has_informers: bool = False
    """It watches from a listed state on, so it knows when its caches are full, and may wait for that."""
    in_flight: list[Access] = field(default_factory=list)
    barred: deque[Access] = field(default_factory=lambda: deque(maxlen=FUTILE_REQUESTS))
    """The requests that a lasting fault has failed since anything changed. When it is full, waiting is futile."""
    last_active: float = 0.0
    rested_at: float = 0.0
    awaited: dict[Watched, float] = field(default_factory=dict)
    """The watches that it has lost, and until when it is expected to open them again."""
    last_watches: set[Watched] = field(default_factory=set)
    """Those that were open when it last was at rest."""

    writes: deque[Written] = field(default_factory=lambda: deque(maxlen=KEPT_WRITES))
    """Those that changed something."""
    write_count: int = 0
    births: dict[str, int] = field(default_factory=dict)
    """By UID, the revision at which each object appeared that it watches."""
    asked: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The verbs and collections of its requests since it last was at rest."""

    def stir(self) -> None:
        self.last_active = time.monotonic()

    def expect_start(self) -> None:
        self.phase, self.rested_at, self.awaited = "starting", 0, {}

    def expect(self, *watches: Watched) -> None:
        self.awaited |= dict.fromkeys(watches, time.monotonic() + self.patience)

    def forget_history(self) -> None:
        self.writes.clear()
        self.births.clear()
        self.write_count = 0
        self.stir()
