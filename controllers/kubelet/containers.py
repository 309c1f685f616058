"""A container as the kubelet knows it, and the way to and from its status."""

from __future__ import annotations

import enum
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import images
from fakecp.controllers.kubelet.logs import Log
from fakecp.controllers.kubelet.usage import Meter
from fakecp.gocompat import times
from fakecp.sdk.controller import Program, Queue

RUNTIME = "fakecp://"
FIRST_BACK_OFF_SECONDS, MAX_BACK_OFF_SECONDS, FORGIVEN_AFTER_SECONDS = 10, 300, 600
KILLED = 137
_LOST = {
    "exitCode": KILLED,
    "reason": "ContainerStatusUnknown",
    "message": "The container could not be located when the pod was terminated",
    "startedAt": None,
    "finishedAt": None,
}


class Role(enum.Enum):
    INIT = enum.auto()
    SIDECAR = enum.auto()
    REGULAR = enum.auto()
    EPHEMERAL = enum.auto()


@dataclass(slots=True)
class Tally:
    """The attempts of one probe during one run."""

    verdict: bool | None
    has_passed: bool
    origin: float
    """Attempts fall on this time and on each period after it."""
    next_at: float | None = None
    last_at: float | None = None
    passed: bool = False
    text: str = ""
    streak: int = 0
    """The attempts in a row that ended like the last."""
    rests_on: object = None
    """No attempt is made while this is the answer."""


@dataclass(slots=True)
class Stop:
    """A run has been told to end."""

    deadline: float
    hook_ends_at: float | None
    cause: str
    """What the container did wrong. Empty if its pod is ending or its spec has changed."""
    signalled_at: float | None = None


@dataclass(slots=True, eq=False)
class Run:
    """From one start to one exit. Its times are exact, where those of a status are whole seconds."""

    number: int
    id: str
    image: str
    image_id: str
    started_at: float
    finished_at: float | None = None
    exit_code: int = 0
    reason: str = ""
    message: str = ""
    log: Log = field(default_factory=Log)
    cpu: Meter = field(default_factory=Meter)
    worker: Queue | None = None
    """That of its program."""
    program_exit: int | None = None
    terminate: Callable[[], None] | None = None
    """Sends SIGTERM, if its program is a real process."""
    reports: dict[str, str | None] | None = None
    """What its program last said of each probe."""
    tallies: dict[str, Tally] | None = None
    stop: Stop | None = None

    def report(self, probe: str, failure: str | None) -> bool:
        """Returns whether that is news."""
        before, self.reports = self.reports, (self.reports or {}) | {probe: failure}
        return self.reports != before

    def release(self) -> None:
        if self.worker:
            self.worker.stop()
        self.log.close()

    def state(self) -> Object:
        started = {"startedAt": times.timestamp(self.started_at)}
        if self.finished_at is None:
            return {"running": started}
        ended = {"exitCode": self.exit_code, "reason": self.reason, "finishedAt": times.timestamp(self.finished_at)}
        meta.put(ended, "message", self.message)
        return {"terminated": started | ended | {"containerID": self.id}}


@dataclass(slots=True, eq=False)
class Container:
    spec: Object
    """With the resources that are in force, which lag behind a resize."""
    role: Role
    program: Program | None = None
    run: Run | None = None
    previous: Run | None = None
    waiting: Object | None = None
    """Why it does not start, if that is more than its turn not having come."""
    restart_at: float | None = None
    crashes: int = 0
    """The exits since it last ran for long."""
    pull_failed_at: float | None = None
    created_at: float | None = None
    """Set while its postStart hook runs."""
    started: bool = False
    ready: bool = False

    @property
    def name(self) -> str:
        return str(self.spec["name"])

    @property
    def image(self) -> str:
        return str(self.spec.get("image", ""))

    @property
    def field_path(self) -> str:
        group = {Role.REGULAR: "containers", Role.EPHEMERAL: "ephemeralContainers"}.get(self.role, "initContainers")
        return f"spec.{group}{{{self.name}}}"

    @property
    def is_running(self) -> bool:
        return self.run is not None and self.run.finished_at is None

    @property
    def final_code(self) -> int | None:
        """Its exit code, once it has ended for good."""
        return self.run.exit_code if self.run and not self.is_running and self.restart_at is None else None

    @property
    def back_off(self) -> int:
        """The wait after the latest exit."""
        return 0 if self.crashes < 2 else min(FIRST_BACK_OFF_SECONDS << min(self.crashes - 2, 8), MAX_BACK_OFF_SECONDS)

    def start(self, pod_uid: str, now: float) -> None:
        number, image = self.run.number + 1 if self.run else 0, self.image
        identity = RUNTIME + _digest(f"{pod_uid}/{self.name}/{number}")
        self.previous, self.run = self.run, Run(number, identity, image, _image_id(image), now)
        self.waiting = self.restart_at = self.pull_failed_at = self.created_at = None

    def finish(self, now: float, code: int, reason: str = "", message: str = "") -> None:
        assert self.run is not None
        self.run.finished_at, self.run.exit_code, self.run.message = now, code, message
        self.run.reason = reason or ("Error" if code else "Completed")
        self.run.release()
        self.started = self.ready = False

    def plan_restart(self, now: float) -> None:
        assert self.run is not None
        self.crashes = 1 if now - self.run.started_at > FORGIVEN_AFTER_SECONDS else self.crashes + 1
        self.restart_at = now + self.back_off

    def status(self, idle_reason: str, *, lost: bool) -> Object:
        """`lost` is for a pod that ended while this container's turn had come."""
        run, last = self.run, self.previous
        if run and self.restart_at is None:
            state = run.state()
        else:
            state, last = {"terminated": _LOST} if lost else {"waiting": self.waiting or {"reason": idle_reason}}, run
        status = {
            "name": self.name,
            "state": state,
            "lastState": last.state() if last else {},
            "ready": self.ready,
            "restartCount": run.number if run else 0,
            "image": run.image if run else self.image,
            "imageID": run.image_id if run else "",
            "started": self.started,
        }
        if run:
            status["containerID"] = run.id
        if run and self.role is not Role.EPHEMERAL:
            status["resources"] = resources = self.spec.get("resources", {})
            meta.put(status, "allocatedResources", resources.get("requests"))
        meta.put(status, "volumeMounts", [_mount_status(mount) for mount in self.spec.get("volumeMounts", ())])
        return status

    def recover(self, status: Object, now: float) -> None:
        """Take up where a status left off: after a restart, after a reset, or from another cluster."""
        state, last, number = status.get("state", {}), status.get("lastState", {}), status.get("restartCount", 0)
        self.ready, self.started, self.crashes = bool(status.get("ready")), bool(status.get("started")), number
        if "resources" in status:
            self.spec = self.spec | {"resources": status["resources"]}
        if "running" in state or "terminated" in state:
            self.run, self.previous = _recovered(status, state, number, now), _recovered(status, last, number - 1, now)
        elif "terminated" in last and (run := _recovered(status, last, number, now)):
            self.run = run
            self.plan_restart(run.finished_at or now)
        if meta.dig(state, "waiting", "message"):
            self.waiting = state["waiting"]


def _recovered(status: Object, state: Object, number: int, now: float) -> Run | None:
    def moment(name: str) -> float:
        return times.parse_timestamp(details[name]) if details.get(name) else now

    details: Object = state.get("running") or state.get("terminated") or {}
    if not state.keys() & {"running", "terminated"}:
        return None
    identity = details.get("containerID") or status.get("containerID", "")
    run = Run(number, identity, status.get("image", ""), status.get("imageID", ""), moment("startedAt"))
    if "running" not in state:
        run.finished_at, run.exit_code = moment("finishedAt"), details.get("exitCode", 0)
        run.reason, run.message = details.get("reason", ""), details.get("message", "")
        run.log.close()
    return run


def _mount_status(mount: Object) -> Object:
    status = {"name": mount["name"], "mountPath": mount["mountPath"]}
    if not mount.get("readOnly"):
        return status
    recursive = "Disabled" if mount.get("recursiveReadOnly", "Disabled") == "Disabled" else "Enabled"
    return status | {"readOnly": True, "recursiveReadOnly": recursive}


def _image_id(image: str) -> str:
    digest = image.partition("@")[2] or f"sha256:{_digest(image)}"
    return f"{images.repository(image)}@{digest}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
