from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.apps.workload import ReplicatedStrategy, template_cells
from fakecp.kinds.strategy import age, text_at


class ReplicaSetStrategy(ReplicatedStrategy):
    selectable_fields = {"status.replicas": text_at("status", "replicas")}

    def cells(self, obj: Object, now: float) -> list[Any]:
        counts = [obj["spec"]["replicas"], obj["status"]["replicas"], obj["status"].get("readyReplicas", 0)]
        return [meta.name(obj), *counts, age(obj, now), *template_cells(obj["spec"])]


STRATEGY = ReplicaSetStrategy()
