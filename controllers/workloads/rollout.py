"""The arithmetic of a Deployment's rollout: what size each of its ReplicaSets should have next. No I/O."""

import contextlib
import math
from collections.abc import Iterable
from dataclasses import dataclass

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.core.reconciling import share_of

HASH_LABEL = "pod-template-hash"
REVISION = "deployment.kubernetes.io/revision"
REVISION_HISTORY = "deployment.kubernetes.io/revision-history"
DESIRED_REPLICAS = "deployment.kubernetes.io/desired-replicas"
MAX_REPLICAS = "deployment.kubernetes.io/max-replicas"
ROLLBACK_TO = "deprecated.deployment.rollback.to"
NOT_INHERITED = {
    "kubectl.kubernetes.io/last-applied-configuration",
    *(ROLLBACK_TO, REVISION, REVISION_HISTORY, DESIRED_REPLICAS, MAX_REPLICAS),
}

Sizes = list[tuple[Object, int]]
"""ReplicaSets, each with the number of replicas that it is to have."""


def size(obj: Object) -> int:
    replicas: int = obj["spec"]["replicas"]
    return replicas


def counted(field: str, objects: Iterable[Object]) -> int:
    return sum(obj["status"].get(field, 0) for obj in objects)


def revision(obj: Object) -> int:
    return _number(obj, REVISION) or 0


def _number(obj: Object, annotation: str) -> int | None:
    with contextlib.suppress(KeyError, ValueError):
        return int(meta.annotations(obj)[annotation])
    return None


def inherited(obj: Object) -> dict[str, str]:
    """The annotations that pass between a Deployment and its ReplicaSet."""
    return {name: value for name, value in meta.annotations(obj).items() if name not in NOT_INHERITED}


def has_template(replica_set: Object, deployment: Object) -> bool:
    ours, theirs = (
        meta.with_metadata(template, labels=meta.labels(template) | {HASH_LABEL: ""})
        for template in (replica_set["spec"]["template"], deployment["spec"]["template"])
    )
    return ours == theirs


@dataclass
class Rollout:
    deployment: Object
    old: list[Object]
    """Oldest first."""
    new: Object | None
    """The ReplicaSet with the Deployment's template, if there is one yet."""

    @property
    def sets(self) -> list[Object]:
        return [*self.old, self.new] if self.new else self.old

    @property
    def active(self) -> list[Object]:
        return [each for each in self.sets if size(each)]

    @property
    def wanted(self) -> int:
        return size(self.deployment)

    @property
    def is_rolling(self) -> bool:
        return bool(self.deployment["spec"]["strategy"]["type"] == "RollingUpdate")

    @property
    def max_surge(self) -> int:
        return self._bound("maxSurge", round_up=True)

    @property
    def max_unavailable(self) -> int:
        allowed = self._bound("maxUnavailable", round_up=False)
        # Percentages may round both bounds to zero, and then nothing could move.
        return min(allowed or int(self.is_rolling and not self.max_surge), self.wanted)

    def _bound(self, name: str, *, round_up: bool) -> int:
        amount = meta.dig(self.deployment["spec"]["strategy"], "rollingUpdate", name) or 0
        return share_of(self.wanted, amount, round_up=round_up)

    @property
    def size_annotations(self) -> dict[str, str]:
        return {DESIRED_REPLICAS: str(self.wanted), MAX_REPLICAS: str(self.wanted + self.max_surge)}

    @property
    def was_scaled(self) -> bool:
        return any(_number(each, DESIRED_REPLICAS) not in (None, self.wanted) for each in self.active)

    def replace(self, before: Object, after: Object) -> None:
        if before is self.new:
            self.new = after
        self.old = [after if each is before else each for each in self.old]

    def next_size_of_new(self) -> int:
        current = size(self.new) if self.new else 0
        if not self.is_rolling or current >= self.wanted:
            return self.wanted
        room = self.wanted + self.max_surge - sum(map(size, self.sets))
        return min(current + max(room, 0), self.wanted)

    def next_sizes_of_old(self, new: Object) -> Sizes:
        """Unhealthy replicas go first, then as many healthy ones as availability allows."""
        old = [each for each in self.old if size(each)]
        sizes = [size(each) for each in old]
        floor = self.wanted - self.max_unavailable
        budget = sum(sizes) + counted("availableReplicas", [new]) - floor
        if budget <= 0:
            return []
        for index, each in enumerate(old):
            unhealthy = sizes[index] - counted("availableReplicas", [each])
            if unhealthy < 0:
                # Its controller has not caught up with the last step, so its count cannot be trusted.
                return []
            sizes[index] -= (step := min(unhealthy, budget))
            budget -= step
        spare = max(counted("availableReplicas", self.active) - floor, 0)
        for index in range(len(old)):
            sizes[index] -= (step := min(sizes[index], spare))
            spare -= step
        return [(each, replicas) for each, replicas in zip(old, sizes, strict=True) if replicas != size(each)]

    def scaled_sizes(self) -> Sizes:
        """Follow a change of `replicas` without taking the rollout any further."""
        if len(self.active) <= 1:
            return [(each, self.wanted) for each in (self.active or self.sets)[-1:]]
        if self.new and self._is_saturated(self.new):
            return [(each, 0) for each in self.old if size(each)]
        return self._proportional_sizes() if self.is_rolling else []

    def _is_saturated(self, new: Object) -> bool:
        return size(new) == _number(new, DESIRED_REPLICAS) == counted("availableReplicas", [new]) == self.wanted

    def _proportional_sizes(self) -> Sizes:
        allowed = self.wanted + self.max_surge if self.wanted else 0
        change = left = allowed - sum(map(size, self.active))
        # The largest goes first; among equals the newer one gains and the older one loses.
        ordered = sorted(reversed(self.active) if change > 0 else self.active, key=size, reverse=True)
        sizes = []
        for each in ordered:
            before = _number(each, MAX_REPLICAS) or counted("replicas", [self.deployment])
            share = math.floor(size(each) * allowed / before + 0.5) - size(each) if before and left else 0
            share = min(share, left) if change > 0 else max(share, left)
            sizes.append(size(each) + share)
            left -= share
        sizes[0] = max(sizes[0] + left, 0)
        return list(zip(ordered, sizes, strict=True))
