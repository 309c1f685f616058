"""From what the metrics ask for to what the autoscaler does: stabilization windows and rate limits. No I/O."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object

PASS_SECONDS = 15
DOWN_WINDOW_SECONDS = 300
LONGEST_WINDOW_SECONDS = 3600

_DESIRED = "the desired replica count is"
MESSAGES = {
    "ReadyForNewScale": "recommended size matches current size",
    "ScaleUpStabilized": (
        "recent recommendations were lower than current one, applying the lowest recent recommendation"
    ),
    "ScaleDownStabilized": (
        "recent recommendations were higher than current one, applying the highest recent recommendation"
    ),
    "DesiredWithinRange": "the desired count is within the acceptable range",
    "TooManyReplicas": f"{_DESIRED} more than the maximum replica count",
    "TooFewReplicas": f"{_DESIRED} less than the minimum replica count",
    "ScaleUpLimit": f"{_DESIRED} increasing faster than the maximum scale rate",
    "ScaleDownLimit": f"{_DESIRED} decreasing faster than the maximum scale rate",
}


class Damped(NamedTuple):
    replicas: int
    stabilization: str
    limit: str
    """Both are keys of MESSAGES."""


@dataclass
class History:
    recommendations: list[tuple[float, int]] = field(default_factory=list)
    changes: list[tuple[float, int]] = field(default_factory=list)
    """By how many replicas the target was scaled, and when."""

    def damp(self, spec: Object, current: int, wanted: int, now: float) -> Damped:
        steady = self._stabilized(spec.get("behavior"), current, wanted, now)
        stabilization = "ScaleUpStabilized" if steady < wanted else "ScaleDownStabilized"
        floor, ceiling = self._reach(spec.get("behavior"), current, now)
        replicas, limit = steady, "DesiredWithinRange"
        if steady > min(ceiling, spec["maxReplicas"]):
            replicas, limit = min((spec["maxReplicas"], "TooManyReplicas"), (ceiling, "ScaleUpLimit"), key=_size)
        elif steady < max(floor, spec["minReplicas"]):
            replicas, limit = max((spec["minReplicas"], "TooFewReplicas"), (floor, "ScaleDownLimit"), key=_size)
        return Damped(replicas, "ReadyForNewScale" if steady == wanted else stabilization, limit)

    def is_cooling_down(self, spec: Object, now: float) -> bool:
        """Whether the passing of time can loosen a rate limit."""
        policies = [each for rules in spec.get("behavior", {}).values() for each in rules.get("policies", ())]
        longest = max((each["periodSeconds"] for each in policies), default=0)
        return any(now - when < longest for when, _ in self.changes)

    def _stabilized(self, behavior: Object | None, current: int, wanted: int, now: float) -> int:
        when, last = self.recommendations[-1] if self.recommendations else (now, current)
        # Passes are skipped while nothing changes; each of them would have said the same as the last.
        self.recommendations.append((max(when, now - PASS_SECONDS), last))
        self.recommendations = [each for each in self.recommendations if now - each[0] <= LONGEST_WINDOW_SECONDS]
        self.changes = [each for each in self.changes if now - each[0] <= LONGEST_WINDOW_SECONDS]

        def recent(direction: str, default: int) -> list[int]:
            window = meta.dig(behavior, direction, "stabilizationWindowSeconds")
            since = now - (default if window is None else window)
            return [wanted, *(replicas for when, replicas in self.recommendations if when > since)]

        lowest, highest = min(recent("scaleUp", 0)), max(recent("scaleDown", DOWN_WINDOW_SECONDS))
        self.recommendations.append((now, wanted))
        return highest if behavior is None else min(max(current, lowest), highest)

    def _reach(self, behavior: Object | None, current: int, now: float) -> tuple[int, int]:
        """The fewest and the most replicas that one step may lead to."""
        if behavior is None:
            return 0, max(2 * current, 4)
        down, up = (
            self._step(behavior[name], sign, current, now) for name, sign in (("scaleDown", -1), ("scaleUp", 1))
        )
        return current - down, current + up

    def _step(self, rules: Object, sign: int, current: int, now: float) -> int:
        if rules.get("selectPolicy") == "Disabled":
            return 0
        steps = []
        for policy in rules["policies"]:
            start = current - sum(change for when, change in self.changes if now - when < policy["periodSeconds"])
            if policy["type"] == "Pods":
                limit = start + sign * policy["value"]
            else:
                limit = (math.ceil if sign > 0 else int)(start * (1 + sign * policy["value"] / 100))
            steps.append(sign * (limit - current))
        return int(max((min if rules.get("selectPolicy") == "Min" else max)(steps), 0))


def _size(bound: tuple[int, str]) -> int:
    return bound[0]
