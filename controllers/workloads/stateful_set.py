"""Pods with stable names and claims, made, replaced and removed in order."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONTROLLER_REVISIONS, PERSISTENT_VOLUME_CLAIMS, PODS, STATEFUL_SETS
from fakecp.controllers.core.reconciling import (
    filled,
    is_namespace_terminating,
    pace,
    patch_metadata,
    soonest,
    write_status,
)
from fakecp.controllers.workloads import revisions, stateful_claims
from fakecp.controllers.workloads.pod_owner import PodOwner, from_template
from fakecp.controllers.workloads.readiness import Availability
from fakecp.controllers.workloads.revisions import REVISION_LABEL
from fakecp.domain import pods
from fakecp.sdk.controller import Requeue, Watch

POD_NAME_LABEL, POD_INDEX_LABEL = "statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"
HASH_LABEL = "controller.kubernetes.io/hash"
CONFLICT = (  # The spelling is upstream's.
    "PersistentVolumeClaim {} has a conflicting OwnerReference that acts as a manging controller, "
    "the retention policy is ignored for this claim"
)


@dataclass
class Pass:
    """One reconcile's view of a set."""

    owner: Object
    members: dict[int, Object]
    current: Object
    """The revision from before the update."""
    update: Object
    availability: Availability
    retry_at: list[float | None] = field(default_factory=list)

    @property
    def ordinals(self) -> range:
        start = meta.dig(self.owner["spec"], "ordinals", "start") or 0
        return range(start, start + self.owner["spec"]["replicas"])

    @property
    def in_order(self) -> bool:
        return bool(self.owner["spec"].get("podManagementPolicy") != "Parallel")

    @property
    def is_rolling(self) -> bool:
        return bool(self.owner["spec"]["updateStrategy"]["type"] == "RollingUpdate")

    @property
    def partition(self) -> int:
        return meta.dig(self.owner["spec"]["updateStrategy"], "rollingUpdate", "partition") or 0

    def is_healthy(self, pod: Object) -> bool:
        return pods.phase(pod) == "Running" and self.availability.holds(pod) and not meta.is_deleting(pod)

    def revision_for(self, ordinal: int) -> Object:
        held_back = self.partition
        if self.is_rolling and "rollingUpdate" not in self.owner["spec"]["updateStrategy"]:
            held_back = self.owner["status"].get("currentReplicas", 0)
        return self.current if ordinal < self.ordinals.start + held_back else self.update


class StatefulSetController(PodOwner):
    resource = STATEFUL_SETS

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(PERSISTENT_VOLUME_CLAIMS, self._claim_name_freed)
        yield Watch(PODS, self._name_freed)

    def _name_freed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        """Somebody else's pod may have held the name of one of ours."""
        if old and not new and (match := re.fullmatch("(.+)-[0-9]+", meta.name(old))):
            yield ObjectKey(meta.namespace(old), match[1])

    def _claim_name_freed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if old and not new:
            for owner in self.client.list(STATEFUL_SETS, meta.namespace(old)):
                if f"-{meta.name(owner)}-" in meta.name(old):
                    yield meta.key(owner)

    def slot(self, pod: Object) -> Hashable:
        return meta.name(pod)

    def is_member(self, owner: Object, pod: Object) -> bool:
        return bool(re.fullmatch(f"{re.escape(meta.name(owner))}-(0|[1-9][0-9]*)", meta.name(pod)))

    def may_change_hands(self, obj: Object) -> bool:
        """A revision is adopted, but never released."""
        return obj["kind"] == PODS.kind or not meta.controller_of(obj)

    def describe(self, verb: str, owner: Object, pod: Object, error: StatusError | None = None) -> str:
        outcome = f"failed error: {error}" if error else "successful"
        return f"{verb} Pod {meta.name(pod)} in StatefulSet {meta.name(owner)} {outcome}"

    async def sync(self, owner: Object) -> Requeue | None:
        members = {_ordinal(pod): pod for pod in await self.claim_pods(owner)}
        try:
            history = await revisions.record(
                self.client, owner, await self.claim(CONTROLLER_REVISIONS, owner), HASH_LABEL
            )
        except StatusError as error:
            if is_namespace_terminating(error):
                return None
            raise
        by_name = {meta.name(revision): revision for revision in history.revisions}
        current = by_name.get(owner["status"].get("currentRevision"), history.latest)
        this = Pass(owner, members, current, history.latest, Availability.of(owner, self.clock.now()))
        try:
            if not meta.is_deleting(owner):
                await self._mend(this)
                if await self._fill(this) and await self._shrink(this) and this.is_rolling:
                    await self._update(this)
        finally:
            await self._report(this, history.collisions)
        in_use = {meta.name(current), *map(_revision_of, members.values())}
        await history.truncate(self.client, in_use, owner["spec"]["revisionHistoryLimit"])
        await pace(len(members))
        return soonest([*this.retry_at, this.availability.next_change(members.values())])

    async def _mend(self, this: Pass) -> None:
        """Restore each pod's identity labels, and apply the retention policy to its claims."""
        for ordinal, pod in this.members.items():
            if mislabelled := not _identity(this.owner, ordinal).items() <= meta.labels(pod).items():
                await patch_metadata(self.client, PODS, pod, labels=_identity(this.owner, ordinal))
            reowned = await self._own_claims(this.owner, pod, condemned=ordinal not in this.ordinals)
            if (mislabelled or (reowned and pods.phase(pod) != "Pending")) and ordinal in this.ordinals:
                await self.events.normal(this.owner, "SuccessfulUpdate", self.describe("update", this.owner, pod))

    async def _fill(self, this: Pass) -> bool:
        """Whether the later steps may go on."""
        for ordinal in this.ordinals:
            pod = this.members.get(ordinal)
            if pod is None:
                await self._create(this, ordinal)
            elif pods.is_finished(pod) and not meta.is_deleting(pod):
                this.retry_at.append(await self.clear_finished(this.owner, pod))
            elif pods.phase(pod) == "Pending" and not meta.is_deleting(pod):
                await self._create_claims(this.owner, meta.name(pod))
            if this.in_order and not (pod and this.is_healthy(pod)):
                return False
        return True

    async def _shrink(self, this: Pass) -> bool:
        condemned = [this.members[each] for each in sorted(this.members, reverse=True) if each not in this.ordinals]
        why = f"was scaled down to {len(this.ordinals)}"
        for pod in condemned[:1] if this.in_order else condemned:
            # An unhealthy pod waits for the unhealthy ones below it.
            waits = this.in_order and not this.is_healthy(pod) and not all(map(this.is_healthy, condemned[1:]))
            if not waits and not meta.is_deleting(pod):
                await self.delete_pod(this.owner, pod, "scale-down", why)
        return not (this.in_order and condemned)

    async def _update(self, this: Pass) -> None:
        """Replace one pod at a time, from the highest ordinal down to the partition."""
        for ordinal in reversed(this.ordinals[this.partition :]):
            pod = this.members.get(ordinal)
            if pod and _revision_of(pod) != meta.name(this.update) and pods.is_active(pod):
                why = f"is rolling out revision {meta.name(this.update)}"
                await self.delete_pod(this.owner, pod, "rollout", why, to_replace=True)
                return
            if pod is None or not this.is_healthy(pod):
                return

    async def _create(self, this: Pass, ordinal: int) -> None:
        pod = _pod(this.owner, this.revision_for(ordinal), ordinal)
        if await self._create_claims(this.owner, meta.name(pod)) and (
            created := await self.create_pod(this.owner, pod)
        ):
            this.members[ordinal] = created
            await self._own_claims(this.owner, created, condemned=False)

    async def _create_claims(self, owner: Object, pod_name: str) -> bool:
        """Whether they are fit for a new pod."""
        for _, claim in stateful_claims.claims_for(owner, pod_name):
            if existing := self.client.find(PERSISTENT_VOLUME_CLAIMS, meta.key(claim)):
                if stateful_claims.belongs_to_earlier_pod(existing, pod_name):
                    return False
                if meta.is_deleting(existing):
                    await self._blame_claim(owner, pod_name, f"pvc {meta.name(claim)} is being deleted")
                    return False
                continue
            deed, where = f"create Claim {meta.name(claim)}", f"Pod {pod_name} in StatefulSet {meta.name(owner)}"
            try:
                await self.client.create(PERSISTENT_VOLUME_CLAIMS, claim)
            except StatusError as error:
                if is_namespace_terminating(error):
                    return False
                await self.events.warning(owner, "FailedCreate", f"{deed} for {where} failed error: {error}")
                await self._blame_claim(owner, pod_name, f"failed to create PVC {meta.name(claim)}: {error}")
                raise
            await self.events.normal(owner, "SuccessfulCreate", f"{deed} {where} success")
        return True

    async def _blame_claim(self, owner: Object, pod_name: str, why: str) -> None:
        if not self.client.find(PODS, ObjectKey(meta.namespace(owner), pod_name)):
            message = f"create Pod {pod_name} in StatefulSet {meta.name(owner)} failed error: {why}"
            await self.events.warning(owner, "FailedCreate", message)

    async def _own_claims(self, owner: Object, pod: Object, *, condemned: bool) -> bool:
        """Whether any of them had to change."""
        changed = False
        for _, wanted in stateful_claims.claims_for(owner, meta.name(pod)):
            if claim := self.client.find(PERSISTENT_VOLUME_CLAIMS, meta.key(wanted)):
                if pods.phase(pod) == "Pending" and stateful_claims.escapes_policy(claim, owner, pod):
                    await self.events.warning(owner, "ConflictingController", CONFLICT.format(meta.name(claim)))
                owners = stateful_claims.owners_of(claim, owner, pod, condemned=condemned)
                if owners != meta.owners(claim):
                    await self.client.update(
                        PERSISTENT_VOLUME_CLAIMS, meta.with_metadata(claim, ownerReferences=owners)
                    )
                    changed = True
        return changed

    async def _report(self, this: Pass, collisions: int) -> None:
        owner, members = this.owner, self.controlled(PODS, this.owner)
        ready = [pod for pod in members if pods.phase(pod) == "Running" and pods.is_ready(pod)]
        running = [_revision_of(pod) for pod in members if not meta.is_deleting(pod)]
        updated = running.count(meta.name(this.update))
        done = this.is_rolling and updated == len(ready) == len(members) == len(this.ordinals)
        current = meta.name(this.update if done else this.current)
        status = owner["status"] | {
            "observedGeneration": owner["metadata"]["generation"],
            "replicas": len(members),
            "readyReplicas": len(ready),
            "availableReplicas": sum(map(this.availability.holds, ready)),
            "currentReplicas": running.count(current),
            "updatedReplicas": updated,
            "currentRevision": current,
            "updateRevision": meta.name(this.update),
            "collisionCount": collisions,
        }
        if filled(status) != filled(owner["status"]):
            # Upstream builds the status anew, so the conditions that others have set last until its next write.
            await write_status(self.client, STATEFUL_SETS, owner, status | {"conditions": []})


def _ordinal(pod: Object) -> int:
    return int(meta.name(pod).rpartition("-")[2])


def _revision_of(pod: Object) -> str:
    return meta.labels(pod).get(REVISION_LABEL, "")


def _identity(owner: Object, ordinal: int) -> dict[str, str]:
    return {POD_NAME_LABEL: f"{meta.name(owner)}-{ordinal}", POD_INDEX_LABEL: str(ordinal)}


def _pod(owner: Object, revision: Object, ordinal: int) -> Object:
    pod, name = from_template(owner, revisions.template_of(revision)), f"{meta.name(owner)}-{ordinal}"
    pod["metadata"]["name"] = name
    pod["metadata"]["labels"] |= _identity(owner, ordinal) | {REVISION_LABEL: meta.name(revision)}
    claims = {volume: meta.name(claim) for volume, claim in stateful_claims.claims_for(owner, name)}
    volumes = [{"name": volume, "persistentVolumeClaim": {"claimName": claim}} for volume, claim in claims.items()]
    volumes += (volume for volume in pod["spec"].get("volumes", ()) if volume["name"] not in claims)
    pod["spec"] |= {"hostname": name, "subdomain": owner["spec"].get("serviceName", ""), "volumes": volumes}
    return pod
