from typing import Any

from fakecp.api import conditions, field, meta, names, placement
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, age, text_at

ROLE_PREFIX = "node-role.kubernetes.io/"
TAINT_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")


class NodeStrategy(Strategy):
    keeps_status_on_create = True
    selectable_fields = {"spec.unschedulable": text_at("spec", "unschedulable", absent="false")}

    def default(self, obj: Object) -> None:
        if "capacity" in obj["status"]:
            obj["status"].setdefault("allocatable", dict(obj["status"]["capacity"]))

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        for index, taint in enumerate(placement.taints(obj)):
            path = f"metadata.taints[{index}]"
            yield from field.each_invalid(f"{path}.key", taint["key"], names.qualified_name(taint["key"]))
            if taint["effect"] not in TAINT_EFFECTS:
                yield field.not_supported(f"{path}.effect", taint["effect"], TAINT_EFFECTS)

    def cells(self, obj: Object, now: float) -> list[Any]:
        ready = conditions.find(conditions.of(obj), "Ready")
        state = "Unknown" if ready is None else "Ready" if ready["status"] == "True" else "NotReady"
        roles = sorted(label.removeprefix(ROLE_PREFIX) for label in meta.labels(obj) if label.startswith(ROLE_PREFIX))
        addresses = {address["type"]: address["address"] for address in reversed(obj["status"].get("addresses", ()))}
        info = obj["status"]["nodeInfo"]
        return [
            meta.name(obj),
            state + (",SchedulingDisabled" if obj["spec"].get("unschedulable") else ""),
            ",".join(roles) or "<none>",
            age(obj, now),
            info["kubeletVersion"],
            *(addresses.get(kind, "<none>") for kind in ("InternalIP", "ExternalIP")),
            *(info[name] or "<unknown>" for name in ("osImage", "kernelVersion", "containerRuntimeVersion")),
        ]


STRATEGY = NodeStrategy()
