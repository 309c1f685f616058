"""Whether our descheduler agrees with what the real one did, and the record of that.

The real one walks nodes and pods in the order of a Go map. So where ours evicts other pods when it goes by name, an
order is looked for in which it evicts exactly the real one's.
"""

import hashlib
import json
import random
import string
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tools.descheduler import cases, ours
from tools.descheduler.cases import Case
from tools.descheduler.ours import Order

RECORD = Path(__file__).parents[2] / "e2e/descheduler/recorded_verdicts.txt"
SAME, REORDERED, DIFFERENT = "same", "reordered", "different"
RACED, LIMITED = "same if a plugin misses the eviction just before it", "other pods within a limit"
ORDERS_TRIED = 600
EVICT_FROM_THE_END = ("RemoveDuplicates", "RemovePodsViolatingTopologySpreadConstraint")
DIGITS = string.digits + string.ascii_letters


class Eviction(NamedTuple):
    pod: int
    node: int
    strategy: str


class Verdict(NamedTuple):
    seed: int
    digest: str
    evicted: set[int]
    """By the real descheduler."""
    order: Order | None
    """In which ours does the same, if that is not by name."""

    def line(self) -> str:
        lists = (sorted(self.evicted), *(self.order or ()))
        return " ".join([str(self.seed), self.digest, *("".join(DIGITS[n] for n in each) or "-" for each in lists)])

    @classmethod
    def parse(cls, line: str) -> "Verdict":
        seed, digest, *words = line.split()
        evicted, *order = ([DIGITS.index(digit) for digit in word.strip("-")] for word in words)
        return cls(int(seed), digest, set(evicted), Order(*order) if order else None)


def digest(seed: int) -> str:
    """Tells a changed generator from a changed descheduler."""
    return hashlib.sha256(json.dumps(cases.generate(seed, 10**9), sort_keys=True).encode()).hexdigest()[:4]


def recorded() -> list[Verdict]:
    return [Verdict.parse(line) for line in RECORD.read_text().splitlines() if not line.startswith("#")]


def record(verdicts: Iterable[Verdict], version: str) -> None:
    heading = f"# Written by `python -m tools.descheduler --record`, from the descheduler {version}.\n"
    columns = (
        "# Seed, digest of the case, evicted pods[, order of nodes, order of pods]. An index is one digit of base 62.\n"
    )
    RECORD.write_text(heading + columns + "".join(f"{each.line()}\n" for each in verdicts))


def judge(seed: int, case: Case, real: Sequence[Eviction], now: float) -> tuple[str, Verdict]:
    verdict = Verdict(seed, digest(seed), {each.pod for each in real}, None)
    if ours.evictions(case, Order.by_name(case), now) == verdict.evicted:
        return SAME, verdict
    for order in _orders(case, real):
        if ours.evictions(case, order, now) == verdict.evicted:
            return REORDERED, verdict._replace(order=order)
    if _agree_with_a_late_cache(case, real, now):
        return RACED, verdict
    return LIMITED if _agree_up_to_a_limit(case, real, now) else DIFFERENT, verdict


def _agree_with_a_late_cache(case: Case, real: Sequence[Eviction], now: float) -> bool:
    """The real one learns of its own evictions from a watch, and does not wait for that before its next plugin."""
    last_ones = {each.strategy: each.pod for each in real}.values()
    evicted = {each.pod for each in real}
    return any(ours.evictions(case, order, now, {n}) == evicted for order in _orders(case, real) for n in last_ones)


def _agree_up_to_a_limit(case: Case, real: Sequence[Eviction], now: float) -> bool:
    """Where a limit cuts a map of victims short, any of them may go: ours evicts as many, and would evict those too."""
    unlimited = case._replace(policy={name: value for name, value in case.policy.items() if name not in cases.LIMITS})
    evicted = {each.pod for each in real}
    return unlimited != case and any(
        len(ours.evictions(case, order, now)) == len(evicted) and evicted <= ours.evictions(unlimited, order, now)
        for order in _orders(case, real)
    )


def _orders(case: Case, real: Sequence[Eviction]) -> Iterator[Order]:
    """Random ones, most of them with the real victims where their strategies look first."""
    dice = random.Random(0)

    def around(first: list[int], count: int, last: list[int]) -> list[int]:
        rest = [index for index in dice.sample(range(count), count) if index not in first + last]
        return list(dict.fromkeys([*first, *rest, *last]))

    for _ in range(ORDERS_TRIED):
        hints = real if dice.random() < 0.8 else ()
        early = [each.pod for each in hints if each.strategy not in EVICT_FROM_THE_END]
        late = [each.pod for each in hints if each.pod not in early]
        nodes = list(dict.fromkeys(each.node for each in hints))
        first, last = dice.choice([(nodes, []), ([], nodes), ([], [])])
        yield Order(around(first, len(case.nodes), last), around(early, len(case.pods), dice.sample(late, len(late))))
