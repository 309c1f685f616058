"""The nodes and pods that the kubelets of this process look after."""

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS
from fakecp.controllers.kubelet import admission
from fakecp.controllers.kubelet.addresses import AddressPool
from fakecp.controllers.kubelet.behaviours import Behaviours
from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import Note, PodState
from fakecp.domain import pods
from fakecp.sdk import cache
from fakecp.sdk.controller import Context

SWITCH, NOT_READY = "fakecp.test/kubelet", "fakecp.test/not-ready"


class Fleet:
    def __init__(self, context: Context) -> None:
        self._context, self._client, self._clock = context, context.client, context.environment.clock
        self.nodes: dict[str, NodeState] = {}
        self.pods: dict[ObjectKey, PodState] = {}
        self.waiting: dict[ObjectKey, PodState] = {}
        """The pods that wait for another object."""
        self.behaviours = Behaviours(context.environment.journal)
        context.environment.resets.call(self.clear_behaviours, on_restore=False)
        self.pod_addresses = AddressPool(
            "10.128.0.0/14", lambda: (pod["status"].get("podIP", "") for pod in self._client.list(PODS))
        )
        self._node_addresses = AddressPool(
            "10.0.0.0/16",
            lambda: (
                each["address"] for node in self._client.list(NODES) for each in node["status"].get("addresses", ())
            ),
        )

    def serves(self, node: Object) -> bool:
        switch = meta.annotations(node).get(SWITCH)
        return switch == "on" if self._context.environment.foreign else switch != "off"

    def runs_pods(self, node: Object) -> bool:
        """A kubelet whose runtime is down goes on reporting its node, and leaves the pods as they are."""
        return self.serves(node) and NOT_READY not in meta.annotations(node)

    def node(self, name: str) -> NodeState | None:
        """None for a node that does not exist, or whose kubelet is silent."""
        node = self._client.find(NODES, ObjectKey("", name))
        if name in self.nodes and (node is None or meta.uid(node) != self.nodes[name].uid):
            del self.nodes[name]
        if node is None or not self.serves(node):
            return None
        if name not in self.nodes:
            self.nodes[name] = NodeState(node, self._clock.now())
            # Admission has to count the pods that already run here, whichever is looked at first.
            residents = self._client.indexed(PODS, cache.by_node, name)
            for pod in sorted(residents, key=lambda each: each["status"].get("startTime", "")):
                self.house(self.pod(pod), self.nodes[name])
        state = self.nodes[name]
        state.follow(node)
        state.address = state.address or self._node_addresses.take()
        return state

    def pod(self, pod: Object) -> PodState:
        key = meta.key(pod)
        if key in self.pods and self.pods[key].uid == meta.uid(pod):
            self.pods[key].follow(pod)
        else:
            self.forget(key)
            self.pods[key] = PodState(pod, self._context.manager.programs, self.behaviours, self._clock.now())
        return self.pods[key]

    def steer_anew(self) -> None:
        """After the behaviours have changed."""
        for state in self.pods.values():
            if state.steer_anew():
                self._context.worker.enqueue(state.key)
                self._context.worker.enqueue(pods.node_name(state.pod))

    def clear_behaviours(self) -> None:
        if self.behaviours.rules:
            self.behaviours.rules.clear()
            self.steer_anew()

    def house(self, state: PodState, node: NodeState) -> None:
        """Count a pod against its node, if it was admitted and has not ended."""
        if state.admitted and not state.finished and state.key not in node.pods:
            if not state.exclusive_cpus:
                admission.assign_cpus(state, node)
            node.pods[state.key] = state

    def vacate(self, state: PodState) -> None:
        if (node := self.nodes.get(pods.node_name(state.pod))) and node.pods.get(state.key) is state:
            del node.pods[state.key]

    def forget(self, key: ObjectKey) -> None:
        self.waiting.pop(key, None)
        if state := self.pods.pop(key, None):
            self.vacate(state)
            state.release()

    def rewind(self, changed: set[object], since: float) -> None:
        """After a reset, read the changed pods from their statuses again. A container that never stopped goes on."""
        now = self._clock.now()
        self.pod_addresses.resync()
        self._node_addresses.resync()
        for node in self.nodes.values():
            node.resync()
        for key, old in list(self.pods.items()):
            old.rewind(since, now)
            if key in changed or old.seen_at > now or (old.ending and not old.finished):
                self._recover(old)
                self._context.worker.enqueue(key)

    def _recover(self, old: PodState) -> None:
        pod = self._client.find(PODS, old.key)
        if pod is None or meta.uid(pod) != old.uid:
            self.forget(old.key)
            return
        new = PodState(pod, self._context.manager.programs, self.behaviours, self._clock.now())
        new.exclusive_cpus = old.exclusive_cpus
        for name, container in new.containers.items():
            before = old.containers.get(name)
            if before and before.run and before.is_running and container.run and container.run.id == before.run.id:
                container.run, before.run = before.run, None
        self.forget(old.key)
        self.pods[new.key] = new
        if node := self.nodes.get(pods.node_name(pod)):
            self.house(new, node)

    async def record(self, subject: Object, host: str, notes: list[Note]) -> None:
        events = self._context.events.on_host(host)
        while notes:
            warning, reason, message, field_path, annotations = notes.pop(0)
            if warning:
                await events.warning(subject, reason, message, field_path=field_path, annotations=annotations)
            else:
                await events.normal(subject, reason, message, field_path=field_path)
