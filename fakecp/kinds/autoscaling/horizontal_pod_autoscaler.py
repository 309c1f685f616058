from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.kinds.pod_spec.defaults import fill
from fakecp.kinds.strategy import Strategy

_CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}}}
_DOUBLE = {"type": "Percent", "value": 100, "periodSeconds": 15}
_BEHAVIOR = {
    "scaleUp": {
        "stabilizationWindowSeconds": 0,
        "selectPolicy": "Max",
        "policies": [{"type": "Pods", "value": 4, "periodSeconds": 15}, _DOUBLE],
    },
    "scaleDown": {"selectPolicy": "Max", "policies": [_DOUBLE]},
}


class HorizontalPodAutoscalerStrategy(Strategy):
    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        spec.setdefault("minReplicas", 1)
        if obj["apiVersion"] == "autoscaling/v1":
            return
        spec.setdefault("metrics", [meta.clone(_CPU)])
        for direction, rules in _BEHAVIOR.items() if "behavior" in spec else ():
            fill(spec["behavior"].setdefault(direction, {}), meta.clone(rules))


STRATEGY = HorizontalPodAutoscalerStrategy()
