from fakecp.api.meta import Object
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import Strategy


class DaemonSetStrategy(Strategy):
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        defaults.default_spec(obj["spec"]["template"]["spec"])
        obj["spec"].setdefault("revisionHistoryLimit", 10)
        strategy = obj["spec"]["updateStrategy"]
        if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
            defaults.fill(strategy.setdefault("rollingUpdate", {}), {"maxUnavailable": 1, "maxSurge": 0})


STRATEGY = DaemonSetStrategy()
