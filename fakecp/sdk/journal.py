"""A bounded record of decisions and their reasons, kept so that a user can ask why."""

from collections import deque
from typing import Any, NamedTuple

from fakecp.api.meta import Object
from fakecp.sdk.clock import Clock
from fakecp.sdk.resets import Resets

CAPACITY = 50_000
SUMMARY_LENGTH = 10_000
"""A refusal may quote the object, and an operator may repeat its mistake for hours."""


class Decision(NamedTuple):
    at: float
    component: str
    action: str
    kind: str
    namespace: str
    name: str
    uid: str
    summary: str
    details: dict[str, Any]


class Journal:
    def __init__(self, clock: Clock, resets: Resets) -> None:
        self._clock = clock
        self.decisions: deque[Decision] = deque(maxlen=CAPACITY)
        self.recorded = 0
        """Ever, so it never goes back."""
        self._kept = 0
        resets.call(self._forget)

    def record(self, component: str, action: str, subject: Object, summary: str, **details: Any) -> None:
        """`action` is one word (`scheduled`, `spared`), `summary` one sentence, `details` JSON values."""
        metadata = subject["metadata"]
        identity = (metadata.get("namespace", ""), metadata.get("name", ""), metadata.get("uid", ""))
        self.recorded += 1
        self.decisions.append(
            Decision(
                self._clock.now(), component, action, subject["kind"], *identity, summary[:SUMMARY_LENGTH], details
            )
        )

    def keep(self) -> None:
        """What is there now outlives a reset."""
        self._kept = self.recorded

    def _forget(self) -> None:
        for _ in range(min(self.recorded - self._kept, len(self.decisions))):
            self.decisions.pop()
        self.keep()
