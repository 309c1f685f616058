"""Roll a Deployment's template out through ReplicaSets, one step for each reconcile."""

from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.errors import AlreadyExists, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import DEPLOYMENTS, PODS, REPLICA_SETS
from fakecp.controllers.core.reconciling import (
    is_namespace_terminating,
    pace,
    soonest,
    with_annotations,
    with_spec,
    write_status,
)
from fakecp.controllers.workloads import deployment_status, readiness, rollback
from fakecp.controllers.workloads.owner import OwnerController
from fakecp.controllers.workloads.revisions import template_hash
from fakecp.controllers.workloads.rollout import (
    HASH_LABEL,
    REVISION,
    REVISION_HISTORY,
    Rollout,
    Sizes,
    counted,
    has_template,
    inherited,
    revision,
    size,
)
from fakecp.domain import pods
from fakecp.sdk.controller import Requeue, Watch

MAX_NAME_LENGTH, MAX_HISTORY_LENGTH = 253, 2000


class DeploymentController(OwnerController):
    resource, owns = DEPLOYMENTS, (REPLICA_SETS,)

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(PODS, self._pod_stopped)

    def _pod_stopped(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        """Recreate waits for terminating pods, which no ReplicaSet's status counts."""
        if old and (new is None or pods.is_finished(new)) and (owner := meta.controller_of(old)):
            replica_set = self.client.find(REPLICA_SETS, ObjectKey(meta.namespace(old), owner["name"]))
            if replica_set and not size(replica_set):
                return self._controller_keys(None, replica_set)
        return ()

    async def sync(self, owner: Object) -> Requeue | None:
        sets = sorted(
            await self.claim(REPLICA_SETS, owner), key=lambda each: (readiness.created_at(each), revision(each))
        )
        new = next((each for each in sets if has_template(each, owner)), None)
        rollout = Rollout(owner, [each for each in sets if each is not new], new)
        if meta.is_deleting(owner):
            await self._report(rollout, deployment_status.counts(rollout, self.clock.timestamp()))
            return None
        await self._report(rollout, deployment_status.with_pause(owner, self.clock.timestamp()))
        if new:
            await self._refresh_new(rollout, new)
        if not owner["spec"].get("paused") and (number := rollback.requested(owner)) is not None:
            await self._roll_back(rollout, number)
            return None
        if owner["spec"].get("paused") or rollout.was_scaled:
            await self._resize(rollout, rollout.scaled_sizes())
            if owner["spec"].get("paused"):
                await self._trim_history(rollout)
            await self._report(rollout, deployment_status.counts(rollout, self.clock.timestamp()))
            return None
        await (self._roll(rollout) if rollout.is_rolling else self._recreate(rollout))
        await self._report(rollout, status := deployment_status.of_rollout(rollout, self.clock.now()))
        if deployment_status.is_complete(owner, status):
            await self._trim_history(rollout)
        return soonest([deployment_status.deadline(owner, status)])

    async def _roll_back(self, rollout: Rollout, number: int) -> None:
        if rollout.new is None:
            await self._create_new(rollout)
        deployment, reason, message = rollback.outcome(rollout, number)
        await self.client.update(DEPLOYMENTS, deployment)
        await (self.events.normal if reason == rollback.DONE else self.events.warning)(deployment, reason, message)

    async def _roll(self, rollout: Rollout) -> None:
        if rollout.new is None:
            await self._create_new(rollout)
        if new := rollout.new:
            replicas = rollout.next_size_of_new()
            await self._resize(rollout, [(new, replicas)] if replicas != size(new) else rollout.next_sizes_of_old(new))

    async def _recreate(self, rollout: Rollout) -> None:
        if running := [each for each in rollout.old if size(each)]:
            await self._resize(rollout, [(each, 0) for each in running])
            return
        left = [pod for each in rollout.old for pod in self.controlled(PODS, each)]
        if counted("replicas", rollout.old) or not all(map(pods.is_finished, left)):
            await pace(len(left))
        elif rollout.new:
            await self._resize(rollout, [(rollout.new, rollout.wanted)])
        else:
            await self._create_new(rollout)

    async def _resize(self, rollout: Rollout, sizes: Sizes) -> None:
        for replica_set, replicas in sizes:
            resized = with_annotations(with_spec(replica_set, replicas=replicas), rollout.size_annotations)
            if resized != replica_set:
                rollout.replace(replica_set, await self.client.update(REPLICA_SETS, resized))
                await self._announce(rollout, meta.name(replica_set), size(replica_set), replicas)

    async def _announce(self, rollout: Rollout, name: str, before: int, after: int) -> None:
        if before != after:
            message = f"Scaled {'up' if after > before else 'down'} replica set {name} from {before} to {after}"
            await self.events.normal(rollout.deployment, "ScalingReplicaSet", message)

    async def _refresh_new(self, rollout: Rollout, new: Object) -> None:
        """After an undo, an old ReplicaSet becomes the new one and takes the next revision."""
        deployment = rollout.deployment
        refreshed = with_annotations(new, inherited(deployment) | _next_revision(rollout))
        wait = deployment["spec"].get("minReadySeconds", 0)
        if refreshed != new or wait != new["spec"].get("minReadySeconds", 0):
            new = rollout.new = await self.client.update(REPLICA_SETS, with_spec(refreshed, minReadySeconds=wait))
        status = deployment["status"]
        if not deployment_status.progress(status)["status"]:
            status = self._progressed(
                rollout, "True", "FoundNewReplicaSet", f'Found new replica set "{meta.name(new)}"'
            )
        await self._take_revision(rollout, new, status)

    async def _create_new(self, rollout: Rollout) -> None:
        deployment, replica_set = rollout.deployment, _replica_set(rollout)
        name = meta.name(replica_set)
        try:
            new = rollout.new = await self.client.create(REPLICA_SETS, replica_set)
        except AlreadyExists:
            collisions = deployment["status"].get("collisionCount", 0) + 1
            await self._report(rollout, deployment["status"] | {"collisionCount": collisions})
        except StatusError as error:
            if not is_namespace_terminating(error):
                message = f'Failed to create new replica set "{name}": {error}'
                await self._report(rollout, self._progressed(rollout, "False", "ReplicaSetCreateError", message))
                await self.events.warning(deployment, "ReplicaSetCreateError", message)
                raise
        else:
            await self._announce(rollout, name, 0, size(new))
            status = self._progressed(rollout, "True", "NewReplicaSetCreated", f'Created new replica set "{name}"')
            await self._take_revision(rollout, new, status)

    def _progressed(self, rollout: Rollout, state: str, reason: str, message: str) -> Object:
        status: Object = rollout.deployment["status"]
        if not deployment_status.has_deadline(rollout.deployment):
            return status
        return deployment_status.with_progress(status, state, reason, message, self.clock.timestamp())

    async def _take_revision(self, rollout: Rollout, new: Object, status: Object) -> None:
        """The annotation goes through the status subresource, where it does not raise the generation."""
        revised = with_annotations(rollout.deployment, {REVISION: str(revision(new))}) | {"status": status}
        if revised != rollout.deployment:
            rollout.deployment = await self.client.update(DEPLOYMENTS, revised, "status")

    async def _report(self, rollout: Rollout, status: Object) -> None:
        rollout.deployment = await write_status(self.client, DEPLOYMENTS, rollout.deployment, status)

    async def _trim_history(self, rollout: Rollout) -> None:
        old = sorted((each for each in rollout.old if not meta.is_deleting(each)), key=revision)
        excess = len(old) - rollout.deployment["spec"].get("revisionHistoryLimit", len(old))
        for each in old[: max(excess, 0)]:
            observed = counted("observedGeneration", [each]) >= each["metadata"]["generation"]
            if observed and not size(each) and not counted("replicas", [each]):
                await self.client.delete(REPLICA_SETS, meta.key(each), uid=meta.uid(each))


def _next_revision(rollout: Rollout) -> dict[str, str]:
    """The annotations that put the new ReplicaSet ahead of all the old ones."""
    number, new = max(map(revision, rollout.old), default=0) + 1, rollout.new
    if new is None or not revision(new):
        return {REVISION: str(number)}
    if revision(new) >= number:
        return {}
    history = [*filter(None, meta.annotations(new).get(REVISION_HISTORY, "").split(",")), str(revision(new))]
    while len(",".join(history)) > MAX_HISTORY_LENGTH:
        del history[0]
    return {REVISION: str(number), REVISION_HISTORY: ",".join(history)}


def _replica_set(rollout: Rollout) -> Object:
    deployment, spec = rollout.deployment, rollout.deployment["spec"]
    digest = template_hash(spec["template"], deployment["status"].get("collisionCount", 0))
    labels = meta.labels(spec["template"]) | {HASH_LABEL: digest}
    return {
        "metadata": {
            "name": f"{meta.name(deployment)[: MAX_NAME_LENGTH - len(digest) - 1]}-{digest}",
            "namespace": meta.namespace(deployment),
            "labels": labels,
            "annotations": inherited(deployment) | _next_revision(rollout) | rollout.size_annotations,
            "ownerReferences": [meta.owner_reference(deployment)],
        },
        "spec": {
            "replicas": rollout.next_size_of_new(),
            "minReadySeconds": spec.get("minReadySeconds", 0),
            "selector": spec["selector"]
            | {"matchLabels": spec["selector"].get("matchLabels", {}) | {HASH_LABEL: digest}},
            "template": meta.with_metadata(spec["template"], labels=labels),
        },
    }
