"""Sets of CPUs, and how the static CPU manager picks them."""

import itertools
import re
from collections.abc import Iterable

CPUs = frozenset[int]
MAX_CPUS = 8192


def parse(text: str) -> CPUs:
    """The kernel's list format: `0-2,6`."""
    found: set[int] = set()
    for part in text.split(",") if text else ():
        match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part.strip())
        if match is None or not int(match[1]) <= int(match[2] or match[1]) < MAX_CPUS:
            raise ValueError(f"it must be a list of CPUs below {MAX_CPUS}, such as 0-2,6")
        found.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(found)


def as_text(cpus: Iterable[int]) -> str:
    stretches = itertools.groupby(enumerate(sorted(cpus)), lambda pair: pair[1] - pair[0])
    runs = [[cpu for _, cpu in stretch] for _, stretch in stretches]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


class Topology:
    """Numbered as Linux does: the first thread of every core, then the second of every core."""

    def __init__(self, count: int, sockets: int = 1, threads_per_core: int | None = None) -> None:
        count = min(count, MAX_CPUS)
        core_count = count // (threads_per_core or (1 if count % (2 * sockets) else 2))
        cores = [frozenset(range(core, count, core_count)) for core in range(core_count)]
        size = core_count // sockets
        self.all = frozenset(range(count))
        self._sockets = [cores[index * size : (index + 1) * size] for index in range(sockets)]

    def take(self, free: CPUs, count: int) -> CPUs:
        """Whole sockets, then whole cores, then threads; each from where the fewest are free."""
        taken: CPUs = frozenset()
        for socket in (frozenset().union(*cores) for cores in self._sockets):
            if socket <= free and len(taken) + len(socket) <= count:
                taken |= socket
        for core in self._fullest_first(free - taken):
            if core <= free - taken and len(taken) + len(core) <= count:
                taken |= core
        left = free - taken
        threads = [cpu for core in self._fullest_first(left) for cpu in sorted(core & left)]
        return taken.union(threads[: count - len(taken)])

    def _fullest_first(self, free: CPUs) -> list[CPUs]:
        sockets = sorted(self._sockets, key=lambda cores: sum(len(core & free) for core in cores))
        return [core for cores in sockets for core in sorted(cores, key=lambda core: len(core & free))]
