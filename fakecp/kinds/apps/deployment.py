from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.apps.workload import ReplicatedStrategy, template_cells
from fakecp.kinds.pod_spec.defaults import fill
from fakecp.kinds.strategy import age


class DeploymentStrategy(ReplicatedStrategy):
    def default(self, obj: Object) -> None:
        super().default(obj)
        fill(obj["spec"], {"revisionHistoryLimit": 10, "progressDeadlineSeconds": 600})
        strategy = obj["spec"]["strategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            fill(strategy.setdefault("rollingUpdate", {}), {"maxUnavailable": "25%", "maxSurge": "25%"})

    def prepare_update(self, new: Object, old: Object) -> None:
        # Annotations are copied to the ReplicaSets, so a change to them is one that the controller must observe.
        if meta.annotations(new) != meta.annotations(old):
            new["metadata"]["generation"] = old["metadata"]["generation"] + 1

    def cells(self, obj: Object, now: float) -> list[Any]:
        status = obj["status"]
        ready = f"{status.get('readyReplicas', 0)}/{obj['spec']['replicas']}"
        counts = [status.get("updatedReplicas", 0), status.get("availableReplicas", 0)]
        return [meta.name(obj), ready, *counts, age(obj, now), *template_cells(obj["spec"])]


STRATEGY = DeploymentStrategy()
