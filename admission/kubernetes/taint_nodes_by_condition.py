from fakecp.domain import placement
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin


class TaintNodesByCondition(Plugin):
    """Keep pods off a new node until it has reported that it is ready."""

    rule = Rule({"nodes"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        taints = request.object["spec"].setdefault("taints", [])
        if not any((taint["key"], taint["effect"]) == (placement.NOT_READY_TAINT, "NoSchedule") for taint in taints):
            taints.append({"key": placement.NOT_READY_TAINT, "effect": "NoSchedule"})
