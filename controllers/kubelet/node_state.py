"""What the kubelet knows about one node: the machine, its configuration and the pods that live on it."""

import functools

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.controllers.kubelet import containers, cpus, machines, script
from fakecp.controllers.kubelet.pod_state import Note, PodState
from fakecp.controllers.kubelet.pressure import Pressure
from fakecp.controllers.kubelet.usage import Meter

OS_LABEL = "kubernetes.io/os"


class NodeState:
    def __init__(self, node: Object, now: float) -> None:
        self.name, self.uid, self.started_at = meta.name(node), meta.uid(node), now
        self.pods: dict[ObjectKey, PodState] = {}
        """Those that were admitted and have not ended."""
        self.address = ""
        self.notes: list[Note] = []
        self.resync()
        self.follow(node)

    def resync(self) -> None:
        self.cpu, self.pods_cpu = Meter(), Meter()
        self.pressure = Pressure()
        self.over_limit_since: dict[str, float] = {}
        self.evicting: tuple[PodState, float] | None = None
        """The latest victim, and until when the next eviction waits for it."""
        self.node: Object = {}
        self.is_reported = False
        self._inputs: object = None
        self._problems: list[script.Problem] = []

    def follow(self, node: Object) -> None:
        """Take in a newer version of the object."""
        if node is self.node:
            return
        self.node, self.script = node, script.of_node(node)
        addresses = (each["address"] for each in node["status"].get("addresses", ()) if each["type"] == "InternalIP")
        self.address = next(addresses, self.address)
        self.is_windows = meta.labels(node).get(OS_LABEL) == "windows"
        given, text = node["status"].get("capacity"), self.script.get("kubelet-config")
        if self._inputs != (given, text, self.is_windows):
            self._configure(given, text)
        problems = [*self.script.problems, *self._config_problems]
        self.notes += (Note(True, "InvalidAnnotation", str(each)) for each in problems if each not in self._problems)
        self._problems = problems

    @property
    def os(self) -> str:
        return "windows" if self.is_windows else "linux"

    @property
    def has_own_runtime(self) -> bool:
        reported = meta.dig(self.node, "status", "nodeInfo", "containerRuntimeVersion")
        return not reported or reported.startswith(containers.RUNTIME)

    @property
    def is_foreign(self) -> bool:
        """Another kubelet reported it. Its status stays as it is until the node is steered."""
        steered = any(name not in ("cpu-usage", "memory-usage") for name, _ in self.script.values)
        return not self.has_own_runtime and not steered and bool(conditions.find(conditions.of(self.node), "Ready"))

    @property
    def disk(self) -> int:
        return self.capacity_amounts.get("ephemeral-storage", quantity.parse(machines.DISK).value)

    @functools.cached_property
    def topology(self) -> cpus.Topology:
        return cpus.Topology(self.cpu_count, self.config.sockets, self.config.threads_per_core)

    @property
    def reserved_cpus(self) -> cpus.CPUs:
        count = -(-self.config.reserved("cpu") // 1000)
        return cpus.parse(self.config.reserved_system_cpus) or self.topology.take(self.topology.all, count)

    @property
    def shared_cpus(self) -> cpus.CPUs:
        return self.topology.all.difference(
            *(held for pod in self.pods.values() for held in pod.exclusive_cpus.values())
        )

    def _configure(self, given: dict[str, str] | None, text: str | None) -> None:
        machine = machines.of(tuple((given or {}).items()), text, self.is_windows)
        self.cpu_count, self.config, self._config_problems = machine.cpu_count, machine.config, machine.problems
        self.capacity, self.capacity_amounts, self.thresholds = machine.capacity, machine.amounts, machine.thresholds
        vars(self).pop("topology", None)
        derived = machine.allocatable
        # A node that arrives with an allocatable of its own keeps it, until its capacity or configuration changes.
        stated = self.node["status"].get("allocatable")
        arriving = not self.is_reported and text is None
        keeps = arriving and stated and (stated != given or not self.has_own_runtime)
        self.allocatable: dict[str, str] = derived | stated if keeps else derived
        self.allocatable_amounts = quantity.amounts(self.allocatable)
        self._inputs = (self.capacity, text, self.is_windows)
