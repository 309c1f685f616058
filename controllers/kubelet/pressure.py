"""Which thresholds are crossed, since when, and which conditions follow.

Upstream samples every 10 s. Here a change is seen at once, so that an idle node needs no timer, and nothing is evicted
before the pass that would follow it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fakecp.controllers.kubelet import thresholds
from fakecp.controllers.kubelet.thresholds import SIGNALS, Threshold

PASS_SECONDS = 10


class Level(NamedTuple):
    capacity: int
    used: int

    @property
    def available(self) -> int:
        return max(self.capacity - self.used, 0)


class Pressure:
    def __init__(self) -> None:
        self._met_since: dict[Threshold, float] = {}
        self._relief_at: dict[str, float] = {}

    def observe(self, watched: Sequence[Threshold], levels: Mapping[str, Level], transition: float, now: float) -> None:
        before = self._starved()
        self._met_since = {
            each: self._met_since.get(each, now) for each in watched if self._is_met(each, levels[each.signal], now)
        }
        self._relief_at |= dict.fromkeys(before - self._starved(), now + transition)
        self._relief_at = {condition: at for condition, at in self._relief_at.items() if at > now}

    def conditions(self) -> set[str]:
        return self._starved() | self._relief_at.keys()

    def due(self, now: float) -> Threshold | None:
        return next((each for each in self._met_since if self._due_at(each) <= now), None)

    def next_change(self, now: float) -> float | None:
        moments = (*map(self._due_at, self._met_since), *self._relief_at.values())
        return min((at for at in moments if at > now), default=None)

    def _due_at(self, threshold: Threshold) -> float:
        return self._met_since[threshold] + max(threshold.grace_seconds, PASS_SECONDS)

    def _starved(self) -> set[str]:
        return {SIGNALS[each.signal].condition for each in self._met_since}

    def _is_met(self, threshold: Threshold, level: Level, now: float) -> bool:
        """Once its grace period is over, a threshold holds until the minimum reclaim is free as well."""
        line = thresholds.resolve(threshold.level, level.capacity).value
        if threshold in self._met_since and self._met_since[threshold] + threshold.grace_seconds <= now:
            line += thresholds.resolve(threshold.reclaim, level.capacity).value
        return level.available < line
