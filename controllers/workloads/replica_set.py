"""Keep a number of identical pods running."""

from collections import Counter

from fakecp.api import conditions, labels, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import Conflict, StatusError
from fakecp.api.labels import Selector
from fakecp.api.meta import Object
from fakecp.api.resources import PODS, REPLICA_SETS, REPLICATION_CONTROLLERS
from fakecp.controllers.core.reconciling import pace, soonest, write_status
from fakecp.controllers.workloads import readiness, rollout
from fakecp.controllers.workloads.pod_owner import PodOwner, from_template, retry_delay
from fakecp.controllers.workloads.readiness import Availability
from fakecp.domain import pods
from fakecp.sdk.controller import Requeue

REPLICA_FAILURE = "ReplicaFailure"


class ReplicaSetController(PodOwner):
    resource = REPLICA_SETS

    def may_change_hands(self, obj: Object) -> bool:
        return pods.is_active(obj)

    async def sync(self, owner: Object) -> Requeue | None:
        members = await self.claim_pods(owner)
        active = [pod for pod in members if pods.is_active(pod)]
        missing = 0 if meta.is_deleting(owner) else owner["spec"]["replicas"] - len(active)
        held_until = self._held_until(owner, members) if missing > 0 else None
        try:
            if missing < 0:
                await self._scale_down(owner, active, -missing)
            elif held_until is None:
                await self._scale_up(owner, missing)
        except Conflict:
            raise
        except StatusError as error:
            failure = {"reason": "FailedCreate" if missing > 0 else "FailedDelete", "message": str(error)}
            await self._report(owner, active, failure)
            raise
        available_at = await self._report(owner, active, None)
        await pace(len(members))
        return soonest([held_until, available_at])

    def _held_until(self, owner: Object, members: list[Object]) -> float | None:
        """Pods that their kubelet rejects are replaced ever more slowly, or the cluster would never settle."""
        rejected = [pod for pod in members if pods.phase(pod) == "Failed" and "containerStatuses" not in pod["status"]]
        delay = retry_delay(len(rejected) // owner["spec"]["replicas"] - 1)
        due = max(map(readiness.created_at, rejected)) + delay if delay else 0
        return due if due > self.clock.now() else None

    async def _scale_up(self, owner: Object, count: int) -> None:
        for _ in range(count):
            if not await self.create_pod(owner, from_template(owner, owner["spec"]["template"])):
                return

    async def _scale_down(self, owner: Object, active: list[Object], count: int) -> None:
        parent = meta.controller_of(owner)
        family = self.controlled(self.resource, {"metadata": owner["metadata"] | parent}) if parent else []
        related = [pod for each in family for pod in self.controlled(PODS, each) if pods.is_active(pod)]
        crowding, now = Counter(map(pods.node_name, related)), self.clock.now()
        newest = max(family, key=rollout.revision, default=owner)
        if rollout.revision(newest) > rollout.revision(owner):
            cause, why = "rollout", f"is giving way to {meta.name(newest)} in a rollout"
        else:
            cause, why = "scale-down", f"was scaled down to {owner['spec']['replicas']}"
        for pod in sorted(active, key=lambda pod: readiness.worth(pod, now, crowding[pods.node_name(pod)]))[:count]:
            await self.delete_pod(owner, pod, cause, why)

    async def _report(self, owner: Object, active: list[Object], failure: Object | None) -> float | None:
        """Returns when the next pod turns available."""
        availability = Availability.of(owner, self.clock.now())
        wanted_labels = (meta.dig(owner["spec"], "template", "metadata", "labels") or {}).items()
        current = [each for each in conditions.of(owner) if failure or each["type"] != REPLICA_FAILURE]
        if failure and not conditions.find(current, REPLICA_FAILURE):
            failed = Condition(
                type=REPLICA_FAILURE, status="True", reason=failure["reason"], message=failure["message"]
            )
            current = conditions.updated(current, failed, self.clock.timestamp())
        status = {
            "replicas": len(active),
            "fullyLabeledReplicas": sum(wanted_labels <= meta.labels(pod).items() for pod in active),
            "readyReplicas": sum(map(pods.is_ready, active)),
            "availableReplicas": sum(map(availability.holds, active)),
            "observedGeneration": owner["metadata"]["generation"],
            "conditions": current,
        }
        await write_status(self.client, self.resource, owner, status)
        return availability.next_change(active)


class ReplicationController(ReplicaSetController):
    resource = REPLICATION_CONTROLLERS

    def selector(self, owner: Object) -> Selector:
        return labels.from_map(owner["spec"].get("selector"))
