from fakecp.api.meta import Object
from fakecp.api.resources import PODS
from fakecp.registry import kubelets
from fakecp.registry.handlers.metrics.measured import Measured


class PodMetrics(Measured):
    subjects = PODS

    def measure(self, subject: Object) -> Object | None:
        usage = kubelets.agent(self.backend).container_usage(subject)
        return {"containers": [{"name": name, "usage": each} for name, each in usage.items()]} if usage else None


HANDLER = PodMetrics
