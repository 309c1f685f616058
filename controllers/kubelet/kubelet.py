import ipaddress
import itertools
from collections.abc import AsyncGenerator, Iterable, Mapping

from fakecp.api import cache, meta, pods, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.kubelet import eviction, node_status, pod_status, processes, usage
from fakecp.controllers.runtime.controller import Context, Controller, Requeue, Watch


class Kubelet(Controller[ObjectKey]):
    """A key with a namespace is a pod's; one without is a node's."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._processes: dict[ObjectKey, processes.Running] = {}
        self._pressure_seen: dict[str, float] = {}
        self._node_addresses = map(str, ipaddress.ip_network("10.0.0.0/16").hosts())
        self._pod_addresses = itertools.cycle(range(2, 2**18 - 1))

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NODES, self._after_node_change)
        yield Watch(PODS, self._after_pod_change)

    def _after_node_change(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if new:
            yield meta.key(new)
        if new and not old:
            yield from map(meta.key, self.client.indexed(PODS, cache.by_node, meta.name(new)))

    def _after_pod_change(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        pod = new or old
        return (meta.key(pod), ObjectKey("", pods.node_name(pod))) if pod and pods.node_name(pod) else ()

    def resync(self) -> None:
        self._pressure_seen.clear()

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        if key.namespace:
            await self._sync_pod(key)
            return None
        node = self.client.find(NODES, key)
        return await self._sync_node(node) if node else None

    async def logs(self, pod: Object, container: str, query: Mapping[str, str]) -> AsyncGenerator[bytes, None]:
        running = self._processes.get(meta.key(pod))
        yield meta.annotations(pod).get("fakecp.test/logs", "").encode()
        yield "".join(f"{line}\n" for line in (running.log if running else ())).encode()

    async def _sync_pod(self, key: ObjectKey) -> None:
        pod, now = self.client.find(PODS, key), self.clock.timestamp()
        if key in self._processes and (pod is None or meta.uid(pod) != self._processes[key].uid):
            self._processes.pop(key).stop()
        node = self.client.find(NODES, ObjectKey("", pods.node_name(pod))) if pod else None
        if pod is None or node is None:
            return
        running = self._processes.get(key)
        if pods.is_finished(pod):
            if running:
                running.stop()
            if meta.is_deleting(pod):
                await self.client.delete(PODS, key, uid=meta.uid(pod), grace_seconds=0)
        elif meta.is_deleting(pod) or (running and running.exit_code is not None):
            await self._report(pod, pod_status.ended(pod, (running.exit_code or 0) if running else 0, now))
        elif pods.phase(pod) == "Pending":
            host_ip = (node["status"].get("addresses") or [{"address": ""}])[0]["address"]
            pod_ip = ipaddress.ip_address("10.128.0.0") + next(self._pod_addresses)
            await self._report(pod, pod_status.running(pod, host_ip, str(pod_ip), now))
            for name in (container["name"] for container in pod["spec"]["containers"]):
                events = self.events.on_host(meta.name(node))
                await events.normal(
                    pod, "Started", f"Started container {name}", field_path=f"spec.containers{{{name}}}"
                )
        elif running is None:
            self._processes[key] = processes.start(self.context, pod)

    async def _sync_node(self, node: Object) -> Requeue | None:
        name, now = meta.name(node), self.clock.now()
        running = [pod for pod in self.client.indexed(PODS, cache.by_node, name) if pods.phase(pod) == "Running"]
        available = max(
            quantity.amounts(node_status.capacity(node)).get("memory", 0) - sum(map(usage.memory, running)), 0
        )
        if starved := available < quantity.parse(eviction.HARD_THRESHOLD).value:
            self._pressure_seen[name] = now
        relief = self._pressure_seen.get(name, 0) + eviction.TRANSITION_SECONDS
        address = "" if "addresses" in node["status"] else next(self._node_addresses)
        status = node_status.derive(node, address, self.clock.timestamp(), memory_pressure=now < relief)
        if status != node["status"]:
            await self.client.update(NODES, node | {"status": status}, "status")
        if starved and (pod := eviction.victim(running)):
            await self._evict(node, pod, eviction.message(pod, available))
        return Requeue(at=relief) if now < relief else None

    async def _evict(self, node: Object, pod: Object, message: str) -> None:
        events = self.events.on_host(meta.name(node))
        await events.warning(node, "EvictionThresholdMet", "Attempting to reclaim memory")
        disruption = {
            "type": "DisruptionTarget",
            "status": "True",
            "reason": "TerminationByKubelet",
            "message": message,
        }
        status = pod_status.ended(pod, 137, self.clock.timestamp(), disruption)
        await self._report(pod, status | {"reason": "Evicted", "message": message})
        await events.warning(pod, "Evicted", message)

    async def _report(self, pod: Object, status: Object) -> None:
        await self.client.update(PODS, pod | {"status": status}, "status")
