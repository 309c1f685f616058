import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONFIG_MAPS, CSI_DRIVERS, NODES, PODS, RESOURCE_CLAIMS, SECRETS, SERVICE_ACCOUNTS
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.kubelet import leases, node_status, sandbox
from fakecp.controllers.kubelet.agent import Agent
from fakecp.controllers.kubelet.fleet import Fleet
from fakecp.controllers.kubelet.node_sync import NodeSync
from fakecp.controllers.kubelet.pod_sync import PodSync
from fakecp.controllers.volumes import csi, matching
from fakecp.domain import pods
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch


class Heartbeat(NamedTuple):
    node: str


Key = ObjectKey | str | Heartbeat
"""A pod, a node, or a node's signs of life."""


class Kubelet(Controller[Key]):
    """The kubelets of all nodes, behind one queue."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.fleet = Fleet(context)
        self._pods, self._nodes = PodSync(context, self.fleet), NodeSync(context, self.fleet)
        context.manager.node_agent = Agent(self.fleet, self.client, self.clock)
        self._pulse: asyncio.TimerHandle | None = None
        self._watches_devices = False

    def watches(self) -> Iterable[Watch[Key]]:
        yield Watch(NODES, self._after_node_change)
        yield Watch(PODS, self._after_pod_change)
        yield Watch(CLAIMS, self._after_claim_change)
        for source in (CONFIG_MAPS, SECRETS, SERVICE_ACCOUNTS, VOLUMES, CSI_DRIVERS, sandbox.RUNTIME_CLASSES):
            yield Watch(source, self._after_source_change)

    def start(self) -> None:
        """Heartbeats follow real time: on the Clock, a jump of a day would cost 8,640 of them for each node."""
        self._pulse = asyncio.get_running_loop().call_later(leases.RENEW_SECONDS, self._beat)

    def advanced(self) -> None:
        for name in self.fleet.nodes:
            self.context.worker.enqueue(Heartbeat(name))

    def rewind(self, since: float) -> bool:
        self.fleet.rewind(set(self.context.worker.pending), since)
        self.advanced()
        return True

    def stop(self) -> None:
        if self._pulse:
            self._pulse.cancel()
        for key in list(self.fleet.pods):
            self.fleet.forget(key)

    def lane(self, key: Key) -> str:
        """Its node."""
        if isinstance(key, ObjectKey):
            pod = self.client.find(PODS, key)
            return pods.node_name(pod) if pod else ""
        return key if isinstance(key, str) else key.node

    async def reconcile(self, key: Key) -> Requeue | None:
        wake = None
        if isinstance(key, ObjectKey):
            wake = await self._sync_pod(key)
        elif isinstance(key, str):
            wake = await self._nodes.run(node) if (node := self.fleet.node(key)) else None
        elif node := self.fleet.node(key.node):
            # All else that matters to a node wakes it, except a change of the volumes behind its pods' claims.
            is_due = not node.is_reported or not node_status.recent_heartbeat(node, self.clock.now())
            if is_due or any(each.claims for each in node.pods.values()):
                self.context.worker.enqueue(key.node)
            await leases.renew(self.client, node.node, self.clock.now())
        return None if wake is None else Requeue(at=wake)

    async def _sync_pod(self, key: ObjectKey) -> float | None:
        pod, known = self.client.find(PODS, key), self.fleet.pods.get(key)
        if known and (pod is None or meta.uid(pod) != known.uid):
            self.fleet.forget(key)
        node = self.fleet.node(pods.node_name(pod)) if pod and pods.node_name(pod) else None
        if pod is None or node is None or not self.fleet.runs_pods(node.node):
            return None
        if "resourceClaims" in pod["spec"] and not self._watches_devices:
            # Not from the start, because older servers lack the kind.
            self._watches_devices = True
            self.context.worker.watch(Watch(RESOURCE_CLAIMS, self._after_source_change))
        before = (known.use, known.script) if known else None
        wake = await self._pods.run(pod, node)
        # A change of the object wakes the node anyway, but may do so before the pod has been looked at.
        if (state := self.fleet.pods.get(key)) and (state.claims or (state.use, state.script) != before):
            self.context.worker.enqueue(node.name)
        return wake

    def _beat(self) -> None:
        self.advanced()
        self.start()

    def _after_node_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        name = meta.name(new or old or {})
        yield name
        if meta.dig(old, "status", "volumesAttached") != meta.dig(new, "status", "volumesAttached") or (
            old and new and meta.labels(old) != meta.labels(new)
        ):
            yield from self._after_source_change(old, new)
        before = old if old and new and meta.uid(old) == meta.uid(new) else None
        if new and self.fleet.serves(new) and not (before and self.fleet.serves(before)):
            yield Heartbeat(name)
        if new and self.fleet.runs_pods(new) and not (before and self.fleet.runs_pods(before)):
            yield from map(meta.key, self.client.indexed(PODS, cache.by_node, name))

    def _after_pod_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        pod = new if new and pods.node_name(new) else old
        if not pod or not pods.node_name(pod):
            return ()
        if new and self._pods.is_echo(old, new):
            return ()
        known = self.fleet.pods.get(meta.key(pod))
        if known and (new is None or pods.is_finished(new)):
            # The scheduler gives its room away from now on, so the next admission must not count it.
            self.fleet.vacate(known)
            if known.claims:
                return meta.key(pod), pods.node_name(pod), *self._after_source_change(old, new)
        return meta.key(pod), pods.node_name(pod)

    def _after_claim_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        yield from self._after_source_change(old, new)
        if new and csi.awaits_node(new):
            yield from map(meta.key, self.client.indexed(PODS, matching.by_used_claim, str(meta.key(new))))

    def _after_source_change(self, old: Object | None, new: Object | None) -> Iterable[Key]:
        if not self.fleet.waiting:
            return ()
        changed = new or old or {}
        source = (changed["kind"], meta.key(changed))
        return [key for key, state in self.fleet.waiting.items() if source in state.missing]
