from fakecp.cluster import bootstrap, nodes
from fakecp.cluster.feature import Feature
from fakecp.controllers.kubelet.agent import Agent
from fakecp.controllers.kubelet.kubelet import Kubelet


class Kubelets(Feature):
    """The nodes, and the way from the API server to their kubelet."""

    async def populate(self) -> None:
        binding = bootstrap.cluster_role_binding("fakecp:nodes", "system:node", bootstrap.group("system:nodes"))
        await bootstrap.apply(self.plane, [binding, *nodes.objects(self.plane.config, self.plane.preset)])

    def start(self) -> None:
        for worker in self.plane.manager.workers:
            if isinstance(worker.controller, Kubelet):
                self.plane.backend.node_agent = Agent(worker.controller)
