"""A node's kubelet configuration: KubeletConfiguration's own fields, then those that describe the machine."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from fakecp.api.errors import UsageError
from fakecp.controllers.kubelet import cpus, json_text, script, sysctls, thresholds
from fakecp.controllers.kubelet.thresholds import ALLOCATABLE_MEMORY, MEMORY, SIGNALS, Threshold

ANNOTATION = "fakecp.test/kubelet-config"
_ACRONYMS = {"cfs": "CFS", "cpus": "CPUs"}
_RESERVABLE = ("cpu", "memory", "ephemeral-storage", "pid")


def wire_name(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(_ACRONYMS.get(word, word.capitalize()) for word in rest)


@dataclass(frozen=True)
class Config:
    __pydantic_config__ = {"alias_generator": wire_name, "coerce_numbers_to_str": True}

    eviction_hard: dict[str, str] | None = None
    eviction_soft: dict[str, str] = field(default_factory=dict)
    eviction_soft_grace_period: dict[str, str] = field(default_factory=dict)
    eviction_minimum_reclaim: dict[str, str] = field(default_factory=dict)
    eviction_pressure_transition_period: str = "5m0s"
    eviction_max_pod_grace_period: int = 0
    merge_default_eviction_settings: bool = False
    enforce_node_allocatable: list[Literal["pods", "none"]] = field(default_factory=lambda: ["pods"])
    kube_reserved: dict[str, str] = field(default_factory=dict)
    system_reserved: dict[str, str] = field(default_factory=dict)
    reserved_system_cpus: str = ""
    cpu_manager_policy: Literal["none", "static"] = "none"
    cpu_cfs_quota: bool = True
    max_pods: int | None = None
    allowed_unsafe_sysctls: list[str] = field(default_factory=list)

    disable_cfs_quota_for_guaranteed: bool = False
    windows_isolation: Literal["process", "hyperv"] = "process"
    windows_resource_mapping: Literal["proposal", "current"] = "current"
    cgroup_version: Literal[1, 2] = 2
    sockets: int = 1
    threads_per_core: int | None = None
    imagefs_capacity: str | None = None
    """Set, it gives the images and writable layers a filesystem of their own."""
    inodes: int = 6_553_600
    max_pids: int = 4_194_304

    def hard_levels(self, *, windows: bool) -> dict[str, str]:
        defaults = thresholds.WINDOWS_DEFAULTS if windows else thresholds.LINUX_DEFAULTS
        merged = self.eviction_hard is None or self.merge_default_eviction_settings
        levels = (defaults if merged else {}) | (self.eviction_hard or {})
        return {signal: level for signal, level in levels.items() if level not in thresholds.SWITCHED_OFF}

    def all_thresholds(self, *, windows: bool) -> list[Threshold]:
        """In the order in which they are acted on."""
        reclaim = self.eviction_minimum_reclaim
        found = [
            Threshold(signal, level, reclaim=reclaim.get(signal, "0"))
            for signal, level in self.hard_levels(windows=windows).items()
        ]
        if "pods" in self.enforce_node_allocatable:
            found += [each._replace(signal=ALLOCATABLE_MEMORY) for each in found if each.signal == MEMORY]
        for signal, level in self.eviction_soft.items():
            if level not in thresholds.SWITCHED_OFF:
                grace = script.duration(self.eviction_soft_grace_period[signal])
                found.append(Threshold(signal, level, True, grace, reclaim.get(signal, "0")))
        return sorted(found, key=lambda each: each.precedence)

    def reserved(self, resource: str) -> int:
        if resource == "cpu" and self.reserved_system_cpus:
            return 1000 * len(cpus.parse(self.reserved_system_cpus))
        read = script.millicores if resource == "cpu" else script.amount
        return sum(read(part.get(resource, "0")) for part in (self.kube_reserved, self.system_reserved))


def read(text: str | None, cpu_count: int) -> tuple[Config, list[script.Problem]]:
    """With what is wrong with it. A field that fakecp lacks is left out; a wrong value leaves only the defaults."""
    if text is None:
        return Config(), []
    from fakecp.files import models

    known = ["apiVersion", "kind", *(wire_name(each.name) for each in dataclasses.fields(Config))]
    try:
        given = json_text.read_object(text)
        config = models.parse(Config, given)
        if problems := [*_unreadable(config)] or [*_inconsistent(config, cpu_count)]:
            raise ValueError("; ".join(problems))
    except (UsageError, ValueError) as error:
        return Config(), [script.Problem(ANNOTATION, str(error))]
    unknown = [f"{name} (the nearest is {script.nearest(name, known)})" for name in given if name not in known]
    lacking = script.Problem(ANNOTATION, f"it has fields that fakecp does not implement: {', '.join(unknown)}")
    return config, [lacking] if unknown else []


def _unreadable(config: Config) -> Iterator[str]:
    def check(path: str, reader: Callable[[str], object], text: str) -> Iterator[str]:
        try:
            reader(text)
        except ValueError as error:
            yield f"{path}: {error}"

    def level(text: str) -> object:
        return thresholds.resolve(text, 0)

    for name in ("eviction_hard", "eviction_soft", "eviction_minimum_reclaim", "eviction_soft_grace_period"):
        for signal, text in (getattr(config, name) or {}).items():
            if signal not in SIGNALS:
                yield f"{wire_name(name)}: unsupported eviction signal {signal}"
            yield from check(f"{wire_name(name)}.{signal}", script.duration if "grace" in name else level, text)
    for name in ("kube_reserved", "system_reserved"):
        for resource, text in getattr(config, name).items():
            if resource not in _RESERVABLE:
                yield f'{wire_name(name)}: cannot reserve "{resource}" resource'
            reader = script.millicores if resource == "cpu" else script.amount
            yield from check(f"{wire_name(name)}.{resource}", reader, text)
    yield from check("evictionPressureTransitionPeriod", script.duration, config.eviction_pressure_transition_period)
    yield from check("reservedSystemCPUs", cpus.parse, config.reserved_system_cpus)
    yield from check("imagefsCapacity", script.amount, config.imagefs_capacity or "0")
    for name in ("max_pods", "sockets", "threads_per_core", "inodes", "max_pids"):
        if (value := getattr(config, name)) is not None and not 0 < value < 2**63:
            yield f"{wire_name(name)}: it must be a positive 64-bit number"


def _inconsistent(config: Config, cpu_count: int) -> Iterator[str]:
    for name, levels in (("evictionHard", config.eviction_hard or {}), ("evictionSoft", config.eviction_soft)):
        for signal, level in levels.items():
            if not level.endswith("%") and not script.amount(level):
                yield f"{name}: eviction threshold {signal} must be positive: {level}"
    for signal, level in config.eviction_soft.items():
        if signal not in config.eviction_soft_grace_period and level not in thresholds.SWITCHED_OFF:
            yield f"evictionSoftGracePeriod: grace period must be specified for the soft eviction threshold {signal}"
    for pattern in config.allowed_unsafe_sysctls:
        if sysctls.namespace(pattern) is None:
            yield f'allowedUnsafeSysctls: the sysctls "{pattern}" are not known to be namespaced'
    if max(cpus.parse(config.reserved_system_cpus), default=-1) >= cpu_count:
        yield f"reservedSystemCPUs: the node has only {cpu_count} CPUs"
    if cpu_count % (config.sockets * (config.threads_per_core or 1)):
        yield f"sockets, threadsPerCore: {cpu_count} CPUs cannot be divided that way"
    if config.cpu_manager_policy == "static" and not 0 < config.reserved("cpu") <= 1000 * cpu_count:
        yield "cpuManagerPolicy: static needs some of the CPUs in reservedSystemCPUs, kubeReserved or systemReserved"
