"""What the kubelet knows about one pod. All that matters can be recovered from the pod's status."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import containers, script, usage
from fakecp.controllers.kubelet.behaviours import Behaviours
from fakecp.controllers.kubelet.containers import Container, Role
from fakecp.controllers.kubelet.cpus import CPUs
from fakecp.controllers.kubelet.usage import Use
from fakecp.controllers.volumes import matching
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.sdk.controller import Program

STATUS_GROUPS = {
    "initContainers": "initContainerStatuses",
    "containers": "containerStatuses",
    "ephemeralContainers": "ephemeralContainerStatuses",
}
_NO_CLAIMS: Mapping[str, meta.ObjectKey] = {}
_SHOWN_ONLY = ("cpu-usage", "memory-usage", "logs", "exec", "real-delays")


class Note(NamedTuple):
    """An event that is yet to be recorded."""

    warning: bool
    reason: str
    message: str
    field_path: str = ""
    annotations: Object | None = None


@dataclass(slots=True)
class Ending:
    """The containers have been told to stop. With a reason, the pod fails however they exit."""

    deadline: float
    reason: str = ""
    message: str = ""
    disruption: bool = False


class PodState:
    __slots__ = (
        *("pod", "key", "uid", "admitted", "started_at", "address", "has_sandbox", "ending", "finished", "containers"),
        *("exclusive_cpus", "resize_condition", "notes", "spent", "missing", "sandbox_problem", "claims", "script"),
        *("use", "seen_at", "requests", "demand", "_programs", "_behaviours"),
    )

    def __init__(self, pod: Object, programs: Sequence[Program], behaviours: Behaviours, now: float) -> None:
        self.pod, status = pod, pod["status"]
        self.key, self.uid = meta.key(pod), meta.uid(pod)
        self.admitted = "startTime" in status or pods.phase(pod) == "Running"
        self.started_at = times.parse_timestamp(status["startTime"]) if "startTime" in status else now
        self.address: str = status.get("podIP", "")
        self.has_sandbox = bool(self.address)
        self.ending: Ending | None = None
        self.finished = pods.is_finished(pod)
        self.containers: dict[str, Container] = {}
        self.exclusive_cpus: dict[str, CPUs] = {}
        self.resize_condition: Condition | None = None
        self.notes: list[Note] = []
        self.spent: dict[str, set[str]] = {}
        """Annotations that act once and are yet to be removed, with the containers that they have acted on."""
        self.missing: tuple[tuple[str, meta.ObjectKey], ...] = ()
        """The kinds and keys of the objects that it waits for."""
        self.sandbox_problem = ""
        self.claims: Mapping[str, meta.ObjectKey] = matching.claims_by_volume(pod) or _NO_CLAIMS
        self.script = script.Script()
        self.use = Use()
        self.seen_at = now
        self._programs, self._behaviours = programs, behaviours
        self._read(pod)
        for reported in (each for group in STATUS_GROUPS.values() for each in status.get(group, ())):
            if reported["name"] in self.containers:
                self.containers[reported["name"]].recover(reported, now)
        if self.admitted:
            self.allocate()
            self.measure(now)

    def follow(self, pod: Object) -> None:
        """Take in a newer version of the object."""
        before, self.pod = self.pod, pod
        relabelled = self._behaviours.rules and meta.labels(pod) != meta.labels(before)
        if relabelled or meta.annotations(pod) != meta.annotations(before) or pod["spec"] != before["spec"]:
            self._read(pod)

    def steer_anew(self) -> bool:
        """After the behaviours have changed. Returns whether that concerns this pod."""
        if changed := self._behaviours.script_of(self.pod).values != self.script.values:
            self._read(self.pod)
        return changed

    @property
    def long_name(self) -> str:
        """As the kubelet's messages have it."""
        return f"{self.key.name}_{self.key.namespace}({self.uid})"

    def note(self, reason: str, message: str, container: Container | None = None, *, warning: bool = False) -> None:
        self.notes.append(Note(warning, reason, message, container.field_path if container else ""))

    def having(self, *roles: Role) -> list[Container]:
        return [container for container in self.containers.values() if container.role in roles]

    @property
    def allocated(self) -> Object:
        """The pod with the resources that its containers have, which a resize may not have reached yet."""
        spec = self.pod["spec"] | {
            "initContainers": [each.spec for each in self.having(Role.INIT, Role.SIDECAR)],
            "containers": [each.spec for each in self.having(Role.REGULAR)],
        }
        return self.pod | {"spec": spec}

    def allocate(self) -> None:
        """Work out what follows from the containers' resources."""
        allocated = self.allocated
        self.requests, self.demand = pods.room_taken(allocated), usage.by_container(allocated, self.script)

    def use_of(self, container: Container) -> Use:
        """What a stopped container wrote stays on disk until the pod ends."""
        demand = self.demand.get(container.name, Use())
        if container.is_running:
            return demand
        return demand._replace(cpu=0, memory=0, pids=0) if container.run and container.role is not Role.INIT else Use()

    def rewind(self, since: float, now: float) -> None:
        """Forget what its containers printed after `since`, the CPU time that they have used and their probes."""
        for run in (each.run for each in self.containers.values() if each.run):
            run.log.forget_after(since)
            run.cpu.restart(now)
            run.tallies = run.stop = None

    def measure(self, now: float) -> None:
        self.seen_at = now
        self.use = usage.total(map(self.use_of, self.containers.values()))
        for container in self.containers.values():
            if container.run:
                container.run.cpu.set(self.use_of(container).cpu, now)

    def used_volumes(self) -> list[Object]:
        """No other is set up."""
        uses = (
            each.spec.get(how, ()) for each in self.containers.values() for how in ("volumeMounts", "volumeDevices")
        )
        used = {use["name"] for group in uses for use in group}
        return [volume for volume in self.pod["spec"].get("volumes", ()) if volume["name"] in used]

    def volume_use(self) -> Iterator[tuple[Object, int]]:
        for volume in self.pod["spec"].get("volumes", ()) if self.script.values and self.has_sandbox else ():
            if (used := usage.of_volume(volume, self.script)) is not None:
                yield volume, used

    @property
    def local_volume_bytes(self) -> int:
        return sum(used for volume, used in self.volume_use() if _is_on_the_nodes_disk(volume))

    @property
    def is_initialized(self) -> bool:
        return any(each.run for each in self.having(Role.REGULAR)) or not self.unfinished_init()

    def unfinished_init(self) -> list[Container]:
        return [
            each
            for each in self.having(Role.INIT, Role.SIDECAR)
            if not (each.started if each.role is Role.SIDECAR else each.final_code == 0)
        ]

    @property
    def is_foreign(self) -> bool:
        """Another kubelet reported it. Its status stays as it is until the pod is steered or has to end."""
        ids = [each.run.id for each in self.containers.values() if each.run]
        return (
            self.admitted
            and (bool(ids) or pods.phase(self.pod) == "Running")
            and not any(each.startswith(containers.RUNTIME) for each in ids)
            and all(name in _SHOWN_ONLY for name, _ in self.script.values)
        )

    def release(self) -> None:
        for container in self.containers.values():
            if container.run:
                container.run.release()

    def _read(self, pod: Object) -> None:
        self.pod, known = pod, self.script.problems
        self.script = self._behaviours.script_of(pod)
        for problem in self.script.problems:
            if problem not in known:
                self.note("InvalidAnnotation", str(problem), warning=True)
        for group in STATUS_GROUPS:
            for spec in pod["spec"].get(group, ()):
                if known_container := self.containers.get(spec["name"]):
                    known_container.spec = spec | {"resources": known_container.spec.get("resources", {})}
                else:
                    self.containers[spec["name"]] = Container(spec, _role(group, spec))
                program = next((each for each in self._programs if each.matches(spec)), None)
                self.containers[spec["name"]].program = program
        self.allocate()


def _role(group: str, spec: Object) -> Role:
    if group == "initContainers":
        return Role.SIDECAR if pods.is_sidecar(spec) else Role.INIT
    return Role.REGULAR if group == "containers" else Role.EPHEMERAL


def _is_on_the_nodes_disk(volume: Object) -> bool:
    if "emptyDir" in volume:
        return not volume["emptyDir"].get("medium")
    return any(source in volume for source in ("configMap", "hostPath", "gitRepo"))
