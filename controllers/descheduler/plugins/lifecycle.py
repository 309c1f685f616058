"""Plugins that judge a pod by its age and status."""

from collections.abc import Iterator
from typing import Any

from pydantic import NonNegativeInt

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.controllers.descheduler.decoding import Strict
from fakecp.controllers.descheduler.handle import Handle
from fakecp.controllers.descheduler.plugins.plugin import IncludeExclude, SelectingPlugin, owner_kinds
from fakecp.domain import pods
from fakecp.gocompat import times

LIFETIME_STATES = {
    *("Pending", "Running", "Succeeded", "Failed", "Unknown"),
    *("NodeAffinity", "NodeLost", "Shutdown", "UnexpectedAdmissionError"),
    *("PodInitializing", "ContainerCreating", "ImagePullBackOff", "CrashLoopBackOff", "CreateContainerConfigError"),
    *("ErrImagePull", "CreateContainerError", "InvalidImageName"),
    *("OOMKilled", "Error", "Completed", "DeadlineExceeded", "Evicted", "ContainerCannotRun", "StartError"),
}
RESTART_STATES = {"CrashLoopBackOff", "Running"}


def _statuses(pod: Object, init: bool, ephemeral: bool = False) -> list[Object]:
    groups = {"containerStatuses": True, "initContainerStatuses": init, "ephemeralContainerStatuses": ephemeral}
    return [status for group, wanted in groups.items() if wanted for status in pod["status"].get(group) or ()]


def _each(statuses: list[Object], state: str, member: str) -> set[Any]:
    return {meta.dig(status, "state", state, member) for status in statuses}


def _reasons(pod: Object, statuses: list[Object]) -> set[Any]:
    return (
        {pod["status"].get("reason")} | _each(statuses, "waiting", "reason") | _each(statuses, "terminated", "reason")
    )


def _age(pod: Object, now: float) -> int:
    return int(now - times.parse_timestamp(pod["metadata"]["creationTimestamp"]))


def _unknown_states(given: list[str], allowed: set[str]) -> Iterator[str]:
    if not allowed.issuperset(given):
        yield f"states must be one of [{' '.join(sorted(allowed))}]"


class ConditionFilter(Strict):
    type: str = ""
    status: str = ""
    reason: str = ""
    min_time_since_last_transition_seconds: NonNegativeInt | None = None

    def matches(self, condition: Condition, now: float) -> bool:
        wanted = {"type": self.type, "status": self.status, "reason": self.reason}
        if any(value and condition.get(name) != value for name, value in wanted.items()):
            return False
        if (seconds := self.min_time_since_last_transition_seconds) is None:
            return True
        since = condition.get("lastTransitionTime")
        return since is not None and now - times.parse_timestamp(since) >= seconds


class PodLifeTime(SelectingPlugin):
    max_pod_life_time_seconds: NonNegativeInt | None = None
    states: list[str] = []
    owner_kinds: IncludeExclude = IncludeExclude()
    conditions: list[ConditionFilter] = []
    exit_codes: list[int] = []
    including_init_containers: bool = False
    including_ephemeral_containers: bool = False

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if self.owner_kinds.include and self.owner_kinds.exclude:
            yield "only one of Include/Exclude ownerKinds can be set"
        yield from _unknown_states(self.states, LIFETIME_STATES)
        for index, entry in enumerate(self.conditions):
            if not entry.model_dump(exclude_defaults=True):
                members = "type, status, reason, or minTimeSinceLastTransitionSeconds"
                yield f"conditions[{index}]: at least one of {members} must be set"
        if self.max_pod_life_time_seconds is None and not (self.states or self.conditions or self.exit_codes):
            criteria = "maxPodLifeTimeSeconds, states, conditions, or exitCodes"
            yield f"at least one filtering criterion must be specified ({criteria})"

    async def run(self, handle: Handle) -> None:
        cluster, limit = handle.cluster, self.max_pod_life_time_seconds
        why = "its status matches" if limit is None else f"it is older than {times.duration(limit)}"
        everywhere = self.in_scope(pod for node in handle.each_node() for pod in cluster.pods_on(node))
        chosen = [pod for pod in everywhere if self._matches(pod, cluster.now) and handle.is_eligible(pod, why)]
        for pod in sorted(chosen, key=lambda pod: pod["metadata"]["creationTimestamp"]):
            await handle.evict(pod, why)

    def _matches(self, pod: Object, now: float) -> bool:
        if self.max_pod_life_time_seconds is not None and _age(pod, now) <= self.max_pod_life_time_seconds:
            return False
        statuses = _statuses(pod, self.including_init_containers, self.including_ephemeral_containers)
        exit_codes = _each(_statuses(pod, self.including_init_containers), "terminated", "exitCode")
        return (
            self.owner_kinds.admits(*owner_kinds(pod))
            and (not self.states or not (_reasons(pod, statuses) | {pods.phase(pod)}).isdisjoint(self.states))
            and (not self.exit_codes or not exit_codes.isdisjoint(self.exit_codes))
            and (not self.conditions or any(f.matches(c, now) for f in self.conditions for c in conditions.of(pod)))
        )


class RemoveFailedPods(SelectingPlugin):
    min_pod_lifetime_seconds: NonNegativeInt = 3600
    exclude_owner_kinds: list[str] = []
    reasons: list[str] = []
    exit_codes: list[int] = []
    including_init_containers: bool = False

    async def run(self, handle: Handle) -> None:
        for node in handle.each_node():
            for pod in self.in_scope(handle.cluster.pods_on(node)):
                if pods.phase(pod) == "Failed" and self._matches(pod, handle.cluster.now):
                    await handle.evict_if_eligible(pod, "it has failed")

    def _matches(self, pod: Object, now: float) -> bool:
        statuses = _statuses(pod, self.including_init_containers)
        return (
            _age(pod, now) >= self.min_pod_lifetime_seconds
            and set(owner_kinds(pod)).isdisjoint(self.exclude_owner_kinds)
            and (not self.reasons or not _reasons(pod, statuses).isdisjoint(self.reasons))
            and (not self.exit_codes or not _each(statuses, "terminated", "exitCode").isdisjoint(self.exit_codes))
        )


class RemovePodsHavingTooManyRestarts(SelectingPlugin):
    pod_restart_threshold: int = 0
    including_init_containers: bool = False
    states: list[str] = []

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if self.pod_restart_threshold < 1:
            yield "invalid PodsHavingTooManyRestarts threshold"
        yield from _unknown_states(self.states, RESTART_STATES)

    async def run(self, handle: Handle) -> None:
        why = f"it has restarted at least {self.pod_restart_threshold} times"
        for node in handle.each_node():
            chosen = filter(self._matches, self.in_scope(handle.cluster.pods_on(node)))
            for pod in sorted(chosen, key=self._restarts, reverse=True):
                await handle.evict_if_eligible(pod, why)

    def _restarts(self, pod: Object) -> int:
        return sum(status.get("restartCount", 0) for status in _statuses(pod, self.including_init_containers))

    def _matches(self, pod: Object) -> bool:
        if self._restarts(pod) < self.pod_restart_threshold:
            return False
        waiting = _each(_statuses(pod, self.including_init_containers), "waiting", "reason")
        return not self.states or not (waiting | {pods.phase(pod)}).isdisjoint(self.states)
