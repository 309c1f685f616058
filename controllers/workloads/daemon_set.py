"""One pod on every node that suits it."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONTROLLER_REVISIONS, DAEMON_SETS, NODES, PODS
from fakecp.controllers.core.reconciling import (
    is_namespace_terminating,
    pace,
    patch_metadata,
    share_of,
    soonest,
    write_status,
)
from fakecp.controllers.workloads import daemon_pods, revisions
from fakecp.controllers.workloads.pod_owner import PodOwner
from fakecp.controllers.workloads.readiness import Availability
from fakecp.controllers.workloads.revisions import REVISION_LABEL
from fakecp.domain import placement, pods
from fakecp.sdk.controller import Requeue, Watch


@dataclass
class Pass:
    """One reconcile's view of a set."""

    owner: Object
    prototype: Object
    by_node: dict[str, list[Object]]
    """Oldest first."""
    nodes: dict[str, Object]
    availability: Availability
    wanted: dict[str, None] = field(init=False)
    """The nodes that should run a pod."""
    retry_at: list[float | None] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.wanted = {name: None for name, node in self.nodes.items() if daemon_pods.should_run(self.prototype, node)}

    def bound(self, name: str) -> int:
        amount = meta.dig(self.owner["spec"]["updateStrategy"], "rollingUpdate", name) if self.is_rolling else 0
        return share_of(len(self.wanted), amount or 0, round_up=True)

    @property
    def is_rolling(self) -> bool:
        return bool(self.owner["spec"]["updateStrategy"]["type"] == "RollingUpdate")

    def is_current(self, pod: Object) -> bool:
        own, wanted = meta.labels(pod), meta.labels(self.prototype)
        generation = wanted.get(daemon_pods.GENERATION_LABEL, "")
        return own.get(REVISION_LABEL) == wanted[REVISION_LABEL] or own.get(daemon_pods.GENERATION_LABEL) == generation

    @property
    def misplaced(self) -> list[str]:
        """The nodes whose pod may stay, but would not be replaced."""
        others = (node for node in self.by_node if node not in self.wanted and node in self.nodes)
        return [node for node in others if daemon_pods.may_stay(self.prototype, self.nodes[node])]

    def old_and_new(self, node: str) -> tuple[list[Object], list[Object]]:
        active = list(filter(pods.is_active, self.by_node.get(node, ())))
        return [pod for pod in active if not self.is_current(pod)], list(filter(self.is_current, active))


class DaemonSetController(PodOwner):
    resource, owns = DAEMON_SETS, (PODS, CONTROLLER_REVISIONS)

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(NODES, self._node_changed)

    def _node_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        """As upstream, a taint that moves no pod does not show in the status until something else changes."""
        if old and new and meta.labels(old) == meta.labels(new):
            before, after = placement.taints(old), placement.taints(new)
            evicts = any(taint["effect"] == "NoExecute" and taint not in before for taint in after)
            if not evicts and all(taint in after for taint in before):
                return ()
        return map(meta.key, self.client.list(DAEMON_SETS))

    def slot(self, pod: Object) -> Hashable:
        return daemon_pods.target_node(pod)

    async def sync(self, owner: Object) -> Requeue | None:
        if meta.is_deleting(owner):
            return None
        members = sorted(await self.claim_pods(owner), key=daemon_pods.seniority)
        try:
            claimed = await self.claim(CONTROLLER_REVISIONS, owner)
            history = await revisions.record(self.client, owner, claimed, REVISION_LABEL)
        except StatusError as error:
            if is_namespace_terminating(error):
                return None
            raise
        members = await self._merge_twins(history, members)
        this = self._survey(owner, history.latest, members)
        try:
            await self._place(this)
            if this.is_rolling:
                await (self._surge(this) if this.bound("maxSurge") else self._roll(this))
        finally:
            await self._report(this, history.collisions)
        digests = {meta.labels(pod).get(REVISION_LABEL) for pod in members}
        in_use = [meta.name(each) for each in history.revisions if meta.labels(each).get(REVISION_LABEL) in digests]
        # Unlike a StatefulSet's, its old revisions count towards the limit even while they are in use.
        old_in_use = len(set(in_use) - {meta.name(history.latest)})
        await history.truncate(self.client, in_use, max(owner["spec"]["revisionHistoryLimit"] - old_in_use, 0))
        await pace(len(this.nodes))
        return soonest([*this.retry_at, this.availability.next_change(members)])

    async def _merge_twins(self, history: revisions.History, members: list[Object]) -> list[Object]:
        """Of several revisions with the present template, the latest takes over the pods."""
        digest = meta.labels(history.latest).get(REVISION_LABEL)
        for twin in [each for each in history.revisions[:-1] if each["data"] == history.latest["data"]]:
            members = [
                await patch_metadata(self.client, PODS, pod, labels={REVISION_LABEL: digest})
                if meta.labels(pod).get(REVISION_LABEL) != digest
                else pod
                for pod in members
            ]
            await self.client.delete(CONTROLLER_REVISIONS, meta.key(twin))
        return members

    def _survey(self, owner: Object, revision: Object, members: list[Object]) -> Pass:
        by_node: dict[str, list[Object]] = {}
        for pod in members:
            by_node.setdefault(daemon_pods.target_node(pod), []).append(pod)
        prototype = daemon_pods.prototype(owner, meta.labels(revision).get(REVISION_LABEL, ""))
        nodes = {meta.name(node): node for node in self.client.list(NODES)}
        return Pass(owner, prototype, by_node, nodes, Availability.of(owner, self.clock.now()))

    async def _place(self, this: Pass) -> None:
        for node in this.wanted:
            if all(pods.is_finished(pod) and meta.is_deleting(pod) for pod in this.by_node.get(node, ())):
                await self._create(this, node)
        for node, present in this.by_node.items():
            staying = [pod for pod in present if not meta.is_deleting(pod)]
            if node not in this.nodes:
                # Bound pods are left to the pod garbage collector.
                unfit = [pod for pod in staying if not pods.node_name(pod)]
            elif daemon_pods.may_stay(this.prototype, this.nodes[node]):
                unfit = []
                await self._thin_out(this, node, staying)
            else:
                unfit = staying
            for pod in unfit:
                await self.delete_pod(this.owner, pod, "node-unfit", f"no longer runs on the node {node}")

    async def _thin_out(self, this: Pass, node: str, staying: list[Object]) -> None:
        for pod in filter(pods.is_finished, staying):
            this.retry_at.append(retry_at := await self.clear_finished(this.owner, pod))
            found = f"Found {pods.phase(pod).lower()} daemon pod {meta.key(pod)} on node {node}, will try to"
            if retry_at is None and pods.phase(pod) == "Failed":
                await self.events.warning(this.owner, "FailedDaemonPod", f"{found} kill it")
            elif retry_at is None:
                await self.events.normal(this.owner, "SucceededDaemonPod", f"{found} delete it")
        groups = this.old_and_new(node) if this.bound("maxSurge") else [list(filter(pods.is_active, staying))]
        for group in groups:
            for pod in sorted(group, key=lambda pod: not pods.node_name(pod))[1:]:
                await self.delete_pod(this.owner, pod, "duplicate", f"has another pod on the node {node}")

    async def _roll(self, this: Pass) -> None:
        """Delete old pods as far as maxUnavailable allows; those that are unavailable cost nothing more."""
        room, candidates = max(this.bound("maxUnavailable"), bool(this.wanted)), []
        for node in (*this.wanted, *this.misplaced):
            old, new = this.old_and_new(node)
            if len(old) + len(new) != 1 or not this.availability.holds((old or new)[0]):
                room -= 1
                if len(old) == 1 and not new:
                    await self._retire(this, old[0])
            else:
                candidates += old
        for pod in candidates[: max(room, 0)]:
            await self._retire(this, pod)

    async def _surge(self, this: Pass) -> None:
        """Start new pods beside the old ones, which go once their successors are available."""
        room, candidates = this.bound("maxSurge"), []
        for node in this.wanted:
            old, new = this.old_and_new(node)
            if not old:
                continue
            if not new and this.availability.holds(old[0]):
                candidates.append(node)
            elif not new:
                await self._create(this, node)
            elif this.availability.holds(new[0]) or not pods.is_ready(old[0]):
                await self._retire(this, old[0], to_replace=False)
            else:
                room -= 1
        for node in candidates[: max(room, 0)]:
            await self._create(this, node)
        await self._retire_misplaced(this)

    async def _retire_misplaced(self, this: Pass) -> None:
        """An old pod that will get no successor goes once the others are enough."""
        outdated = [pod for node in this.misplaced for pod in this.old_and_new(node)[0]]
        if not outdated:
            return
        active = (pod for node in this.by_node for group in this.old_and_new(node) for pod in group)
        spare = sum(map(this.availability.holds, active)) - len(this.wanted)
        for pod in outdated:
            spare -= (available := this.availability.holds(pod))
            if spare >= 0 or not available:
                await self._retire(this, pod, to_replace=False)

    async def _create(self, this: Pass, node: str) -> None:
        await self.create_pod(this.owner, daemon_pods.for_node(this.prototype, node))

    async def _retire(self, this: Pass, pod: Object, *, to_replace: bool = True) -> None:
        await self.delete_pod(this.owner, pod, "rollout", "is rolling out a new template", to_replace=to_replace)

    async def _report(self, this: Pass, collisions: int) -> None:
        running = {
            node: live[0]
            for node, each in this.by_node.items()
            if (live := [p for p in each if not pods.is_finished(p)])
        }
        placed = [running[node] for node in this.wanted if node in running]
        available = sum(map(this.availability.holds, placed))
        status = this.owner["status"] | {
            "observedGeneration": this.owner["metadata"]["generation"],
            "desiredNumberScheduled": len(this.wanted),
            "currentNumberScheduled": len(placed),
            "numberMisscheduled": len(running.keys() & this.nodes.keys()) - len(placed),
            "numberReady": sum(map(pods.is_ready, placed)),
            "updatedNumberScheduled": sum(map(this.is_current, placed)),
            "numberAvailable": available,
            "numberUnavailable": len(this.wanted) - available,
            "collisionCount": collisions or None,
        }
        await write_status(self.client, DAEMON_SETS, this.owner, status)
