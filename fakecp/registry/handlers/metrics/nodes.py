from fakecp.api.meta import Object
from fakecp.api.resources import NODES
from fakecp.registry import kubelets
from fakecp.registry.handlers.metrics.measured import Measured


class NodeMetrics(Measured):
    subjects = NODES

    def measure(self, subject: Object) -> Object | None:
        usage = kubelets.agent(self.backend).node_usage(subject)
        return {"usage": usage} if usage else None


HANDLER = NodeMetrics
