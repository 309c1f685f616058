"""The one place where pods are evicted: limits, the Eviction API, events, metrics and the journal."""

import asyncio
import enum
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS_V1, PODS
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler.metrics import Metrics
from fakecp.controllers.descheduler.snapshot import Snapshot
from fakecp.domain import pods
from fakecp.gocompat import times
from fakecp.sdk import events
from fakecp.sdk.controller import Context

REQUESTER = "sigs.k8s.io/descheduler"
REPORTER = "sigs.k8s.io.descheduler"
REQUEST_ONLY_ANNOTATION = "descheduler.alpha.kubernetes.io/request-evict-only"
REQUEST_SECONDS = 600
LIMIT_ERRORS = {
    "total": "maximum number of evicted pods per a descheduling cycle reached",
    "node": "maximum number of evicted pods per node reached",
    "namespace": "maximum number of evicted pods per namespace reached",
}


class Outcome(enum.Enum):
    EVICTED = "evicted"
    REFUSED = "refused"
    TOTAL_LIMIT = "total"
    NODE_LIMIT = "node"
    NAMESPACE_LIMIT = "namespace"


class Cause(NamedTuple):
    profile: str
    strategy: str
    why: str


@dataclass(frozen=True)
class Rules:
    limits: dict[str, int | None]
    """By `total`, `node` and `namespace`."""
    grace_seconds: int | None
    report_failures: bool
    dry_run: bool
    in_background: bool
    instance: str


@dataclass
class Evictor:
    context: Context
    rules: Rules
    log: Log
    metrics: Metrics
    evicted: int = 0
    requests: dict[str, float] = field(default_factory=dict)
    """The deadlines of evictions that go on in the background, by the pod's UID."""
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _noted: set[tuple[str, str]] = field(default_factory=set)
    _noted_before: set[tuple[str, str]] = field(default_factory=set)
    _unsent: list[tuple[Object, Object]] = field(default_factory=list)

    def begin_cycle(self, cluster: Snapshot) -> None:
        waiting = [
            pod
            for pod in (cluster.all_pods if self.requests else ())
            if self.requests.get(meta.uid(pod), 0) > cluster.now and not pods.is_finished(pod)
        ]
        self.requests = {meta.uid(pod): self.requests[meta.uid(pod)] for pod in waiting}
        self.evicted, self._counts = 0, Counter(scope for pod in waiting for scope in _scopes(pod))
        self._noted_before, self._noted = self._noted, set()

    def note(self, action: str, pod: Object, cause: Cause, summary: str) -> None:
        """Journal a decision, unless the previous cycle made the same one."""
        entry = (meta.uid(pod), summary)
        if entry not in self._noted and entry not in self._noted_before:
            where = {"profile": cause.profile, "strategy": cause.strategy, "node": pods.node_name(pod)}
            self.context.environment.journal.record("descheduler", action, pod, summary, **where)
        self._noted.add(entry)

    def note_spared(self, pod: Object, cause: Cause, objection: str) -> None:
        self.note("spared", pod, cause, f"{cause.strategy} chose it ({cause.why}), but: {objection}.")

    async def evict(self, pod: Object, cause: Cause) -> Outcome:
        if meta.uid(pod) in self.requests:
            self.log.info(3, "Eviction in background already requested (ignoring)", pod=meta.key(pod))
            return Outcome.EVICTED
        for scope, name in _scopes(pod):
            if (limit := self.rules.limits[scope]) is not None and self._counts[scope, name] >= limit:
                error = LIMIT_ERRORS[scope]
                self.log.error(error, "Error evicting pod", limit=limit, **({scope: name} if name else {}))
                self._failed(pod, cause, error, f"{scope} eviction limit exceeded ({limit})")
                return Outcome(scope)
        try:
            if not self.rules.dry_run:
                await self._post(pod, cause)
        except StatusError as error:
            return self._refused(pod, cause, error)
        self._succeeded(pod, cause)
        return Outcome.EVICTED

    async def _post(self, pod: Object, cause: Cause) -> None:
        annotations = {"requested-by": REQUESTER, "reason": f"triggered by {cause.profile}/{cause.strategy}: "}
        eviction = {
            "metadata": meta.key(pod)._asdict() | {"annotations": annotations},
            # The UID spares a newer pod that has taken the name since the cycle began.
            "deleteOptions": {"gracePeriodSeconds": self.rules.grace_seconds, "preconditions": {"uid": meta.uid(pod)}},
        }
        await self.context.client.create(PODS, eviction, "eviction")

    def _succeeded(self, pod: Object, cause: Cause) -> None:
        self.evicted += 1
        self._counts.update(_scopes(pod))
        self._count("success", pod, cause)
        node, dry_run = pods.node_name(pod), self.rules.dry_run
        message = "Evicted pod in dry run mode" if dry_run else "Evicted pod"
        self.log.info(
            1, message, pod=meta.key(pod), reason="", strategy=cause.strategy, node=node, profile=cause.profile
        )
        action, did = ("predicted", "would evict") if dry_run else ("evicted", "evicted")
        self.note(action, pod, cause, f"{cause.strategy} {did} it from {node}: {cause.why}.")
        self._event(pod, "Normal", cause.strategy, "")

    def _refused(self, pod: Object, cause: Cause, refusal: StatusError) -> Outcome:
        if (
            self.rules.in_background
            and refusal.code == 429
            and "Eviction triggered evacuation" in refusal.message
            and REQUEST_ONLY_ANNOTATION in meta.annotations(pod)
        ):
            self.requests[meta.uid(pod)] = self.context.environment.clock.now() + REQUEST_SECONDS
            self._counts.update(_scopes(pod))
            self._count("background", pod, cause)
            self.log.info(3, "Eviction in background assumed", pod=meta.key(pod))
            self.note("requested", pod, cause, f"{cause.strategy} asked it to leave: {cause.why}.")
            return Outcome.EVICTED
        prefix = {429: "error when evicting pod (ignoring)", 404: "pod not found when evicting"}.get(refusal.code)
        error = f"{prefix} {quote(meta.name(pod))}: {refusal}" if prefix else str(refusal)
        self.log.error(error, "Error evicting pod", pod=meta.key(pod), reason="")
        self._failed(pod, cause, "error", error)
        return Outcome.REFUSED

    def _failed(self, pod: Object, cause: Cause, result: str, error: str) -> None:
        self._count(result, pod, cause)
        self.note_spared(pod, cause, error.rstrip("."))
        if self.rules.report_failures:
            self._event(pod, "Warning", "EvictionFailed", f" failed: {error}")

    def _count(self, result: str, pod: Object, cause: Cause) -> None:
        self.metrics.count_eviction(result, cause.strategy, cause.profile, meta.namespace(pod), pods.node_name(pod))

    def _event(self, pod: Object, kind: str, reason: str, ending: str) -> None:
        if self.rules.dry_run:
            return
        now = self.context.environment.clock.now()
        # The server ends the name, because the time alone is not unique while the clock stands still.
        prefix = f"{meta.name(pod)[:40].rstrip('-.')}.{int(now * 1e9):x}"
        event = {
            "metadata": {"namespace": meta.namespace(pod), "generateName": prefix},
            "eventTime": times.micro_timestamp(now),
            "reportingController": REPORTER,
            "reportingInstance": f"{REPORTER}-{self.rules.instance}"[:128],
            "action": "Descheduled",
            "type": kind,
            "reason": reason,
            "regarding": events.reference(pod),
            "note": f"pod eviction from {pods.node_name(pod)} node by {REQUESTER}{ending}"[:1024],
        }
        self._unsent.append((pod, event))

    async def send_events(self) -> None:
        """As upstream, no eviction waits for the event of the one before."""
        unsent, self._unsent = self._unsent, []
        await asyncio.gather(*(self._send(pod, event) for pod, event in unsent))

    async def _send(self, pod: Object, event: Object) -> None:
        try:
            await self.context.client.create(EVENTS_V1, event)
        except StatusError as error:
            self.log.error(error, "Server rejected event (will not retry!)", pod=meta.key(pod))


def _scopes(pod: Object) -> tuple[tuple[str, str], ...]:
    return ("total", ""), ("node", pods.node_name(pod)), ("namespace", meta.namespace(pod))
