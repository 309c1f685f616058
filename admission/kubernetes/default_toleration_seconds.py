from fakecp.domain import placement
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

SECONDS = 300


class DefaultTolerationSeconds(Plugin):
    """Let a pod stay for five minutes on a node that is not ready or cannot be reached."""

    rule = Rule({"pods"}, {Operation.CREATE, Operation.UPDATE})

    def mutate(self, request: AdmissionRequest) -> None:
        tolerations = request.object["spec"].setdefault("tolerations", [])
        covered = {given.get("key", "") for given in tolerations if given.get("effect", "NoExecute") == "NoExecute"}
        for key in (placement.NOT_READY_TAINT, placement.UNREACHABLE_TAINT):
            if key not in covered and "" not in covered:
                tolerations.append(
                    {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": SECONDS}
                )
