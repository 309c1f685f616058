"""The undisturbed runs, and what they make one expect of the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fakecp.api.meta import Object
from fakecp.control.exploring import pictures
from fakecp.control.exploring.expectation import Expectation
from fakecp.control.exploring.perturbations import Place, Site
from fakecp.control.exploring.pictures import Camera, Family, Identity, Picture, State

END = -1


@dataclass
class Trace:
    """What happened in one run."""

    steps: list[Place] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    """Before each step, and at the end."""
    lingering: list[float] = field(default_factory=list)
    """For each state, how long after the first rest an operator still changed something."""
    sites: list[Site] = field(default_factory=list)
    written: set[Family] = field(default_factory=set)
    """By the scenario or an operator. What only the hosted controllers write follows from that, and is not compared."""


class Reference:
    def __init__(self, ignored: Sequence[str]) -> None:
        self.traces: list[Trace] = []
        self.initial: dict[Identity, Object] = {}
        """The first state of each object that was there before the runs, and that one of them has changed."""
        self.hosts: set[Identity] = set()
        """The pods in which operators have run, and their workloads. Their statuses tell of the restarts."""
        self._camera = Camera(ignored)
        self._expectations: dict[object, Expectation] = {}

    def index_for(self, trace: Trace, *, at_end: bool) -> int | None:
        """Which state a run should be in now. If the scenario has taken other steps, only its end is known."""
        if at_end:
            return END
        done = len(trace.steps)
        agree = all(each.steps == self.traces[0].steps for each in self.traces)
        return done if agree and self.traces[0].steps[:done] == trace.steps else None

    def differences(self, index: int, trace: Trace, state: State) -> list[Object]:
        families, named = self._families(trace), self._named()
        earlier = self._picture(trace.states[-1], families, named) if trace.states else []
        return self._expectation(index, families).differences(self._picture(state, families, named), earlier)

    def disagreements(self) -> list[Object]:
        found = (self._expectation(index, self._families()).disagreements for index in self._indexes())
        return next(filter(None, found), [])

    def varying(self) -> list[str]:
        return sorted({each for i in self._indexes() for each in self._expectation(i, self._families()).varying()})

    def sites(self) -> list[Site]:
        """Those that every run has."""
        places = [{(site.place, site.by_operator) for site in trace.sites} for trace in self.traces]
        return [site for site in self.traces[0].sites if all((site.place, site.by_operator) in each for each in places)]

    def compares_steps(self) -> bool:
        return self.index_for(Trace(), at_end=False) is not None

    def _indexes(self) -> list[int]:
        return [*range(len(self.traces[0].steps) * self.compares_steps()), END]

    def _families(self, *more: Trace) -> frozenset[Family]:
        return frozenset(family for trace in (*self.traces, *more) for family in trace.written)

    def _named(self) -> set[Identity]:
        seen = [{identity for state in trace.states for identity in state} for trace in self.traces]
        return set.intersection(*seen) | self.initial.keys()

    def _picture(self, state: State, families: frozenset[Family], named: set[Identity]) -> Picture:
        whole = {**self.initial, **state}
        for key in self.hosts & whole.keys():
            whole[key] = (obj := whole[key]) and obj | {"status": None}
        return self._camera.picture(whole, families, named)

    def _expectation(self, index: int, families: frozenset[Family]) -> Expectation:
        states = [{**self.initial, **trace.states[index]} for trace in self.traces]
        present = {pictures.family(key[0], obj) for state in states for key, obj in state.items() if obj}
        key = (index, families & present, len(self.initial))
        if key not in self._expectations:
            named = self._named()

            def at(index: int) -> list[Picture]:
                return [self._picture(trace.states[index], families, named) for trace in self.traces]

            has_earlier = index != 0 and self.compares_steps() and self.traces[0].steps
            self._expectations[key] = Expectation(at(index), at(index - 1) if has_earlier else None)
        return self._expectations[key]
