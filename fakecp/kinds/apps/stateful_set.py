from typing import Any

from fakecp.api import meta, names
from fakecp.api.meta import Object
from fakecp.kinds.apps.workload import ReplicatedStrategy, template_cells
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import age


class StatefulSetStrategy(ReplicatedStrategy):
    name_rule = staticmethod(names.dns_label)

    def default(self, obj: Object) -> None:
        super().default(obj)
        spec, strategy = obj["spec"], obj["spec"]["updateStrategy"]
        defaults.fill(spec, {"podManagementPolicy": "OrderedReady", "revisionHistoryLimit": 10})
        if "type" not in strategy:
            defaults.fill(strategy, {"type": "RollingUpdate", "rollingUpdate": {}})
        if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
            strategy["rollingUpdate"].setdefault("partition", 0)
        retention = spec.setdefault("persistentVolumeClaimRetentionPolicy", {})
        defaults.fill(retention, {"whenDeleted": "Retain", "whenScaled": "Retain"})
        for claim in spec.get("volumeClaimTemplates", ()):
            claim |= {"kind": "PersistentVolumeClaim", "apiVersion": "v1"}
            claim["status"].setdefault("phase", "Pending")
            defaults.default_claim_spec(claim["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        ready = f"{obj['status'].get('readyReplicas', 0)}/{obj['spec']['replicas']}"
        return [meta.name(obj), ready, age(obj, now), *template_cells(obj["spec"])[:2]]


STRATEGY = StatefulSetStrategy()
