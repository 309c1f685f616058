"""What can be done to an operator in one run, and where."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

AT_WRITES = {
    "kill": "the operator is killed after its {}",
    "conflict": "the operator's {} meets a conflict",
    "error": "the operator's {} is answered with 500",
    "lost-reply": "the reply to the operator's {} is lost",
    "lag": "the operator's watch lags behind its own {}",
}
AT_STEPS = {
    "down": "the operator is down during the scenario's {}",
    "compact": "the operator's watches miss the scenario's {}, and are compacted",
}
KINDS = (*AT_WRITES, *AT_STEPS)


class Place(NamedTuple):
    """A write is found again by counting its like, because names may be random and other writes may come between."""

    verb: str
    resource: str
    number: int

    def __str__(self) -> str:
        suffix = "th" if self.number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(self.number % 10, "th")
        return f"{self.number}{suffix} {self.verb} of {self.resource}"


class Site(NamedTuple):
    """A write of an undisturbed run that changed something."""

    place: Place
    target: str
    by_operator: bool
    conflicts: bool = False
    """Whether a real server could answer it with a conflict."""
    watched: bool = False


class Perturbation(NamedTuple):
    kind: str
    site: Site

    @property
    def id(self) -> str:
        return ":".join(map(str, (self.kind, *self.site.place)))

    def __str__(self) -> str:
        return (AT_WRITES | AT_STEPS)[self.kind].format(f"{self.site.place} ({self.site.target})")


def plan(sites: Sequence[Site]) -> list[Perturbation]:
    """The kinds take turns, each from another point of the run on, so that a small budget samples all of both."""
    rounds: list[tuple[int, Perturbation]] = []
    for index, kind in enumerate(KINDS):
        fitting = [Perturbation(kind, site) for site in sites if kind in _kinds_at(site)]
        start = index * len(fitting) // len(KINDS)
        rounds += enumerate(fitting[start:] + fitting[:start])
    return [each for _, each in sorted(rounds, key=lambda entry: entry[0])]


def _kinds_at(site: Site) -> Iterator[str]:
    if not site.by_operator:
        yield from AT_STEPS
        return
    yield from ("kill", "error", "lost-reply")
    if site.conflicts:
        yield "conflict"
    if site.watched:
        yield "lag"
