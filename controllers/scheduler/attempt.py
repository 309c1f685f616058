"""One try at placing one pod: upstream's default filters, in their order, and its scores, with their weights."""

from collections.abc import Sequence

from fakecp.controllers.scheduler import node_fit
from fakecp.controllers.scheduler.devices import Devices
from fakecp.controllers.scheduler.node_fit import MAX_SCORE, Verdict
from fakecp.controllers.scheduler.pod_affinity import PodAffinity
from fakecp.controllers.scheduler.refusal import Refusal
from fakecp.controllers.scheduler.spread import Spread
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo
from fakecp.controllers.scheduler.volumes import Volumes
from fakecp.sdk.protocols import Client

Verdicts = dict[NodeInfo, tuple[int, Verdict]]
"""What each node said to pods like this one, and at which of its versions."""

TAINT_WEIGHT, NODE_AFFINITY_WEIGHT, SPREAD_WEIGHT, POD_AFFINITY_WEIGHT = 3, 2, 2, 2


class Attempt:
    """Raises NoNodeCanFit. It is valid until the state changes."""

    def __init__(self, pod: PodInfo, state: ClusterState, client: Client, verdicts: Verdicts, profile: str) -> None:
        self._pod, self._verdicts, self._profile = pod, verdicts, profile
        self.volumes = Volumes(pod, state, client)
        self._spread = Spread(pod, state, client)
        self._affinity = PodAffinity(pod, state, client)
        self.devices = Devices(pod.pod, client) if "resourceClaims" in pod.pod["spec"] else None

    def refusal(self, node: NodeInfo) -> Refusal | None:
        version, verdict = self._verdicts.get(node, (0, None))
        if verdict is None or version != node.version:
            verdict = node_fit.judge(self._pod, node, self._profile)
            self._verdicts[node] = (node.version, verdict)
        return (
            verdict.refusal
            or self.volumes.refusal(node)
            or self._spread.refusal(node)
            or self._affinity.refusal(node)
            or (self.devices.refusal(node) if self.devices else None)
        )

    def scores(self, nodes: Sequence[NodeInfo]) -> list[int]:
        """For nodes that did not refuse."""
        if self._profile == node_fit.NO_SCORING:
            return [0] * len(nodes)
        verdicts = [self._verdicts[node][1] for node in nodes]
        taints = _normalized([verdict.disliked_taints for verdict in verdicts])
        preferences = _normalized([verdict.preference for verdict in verdicts])
        columns = (verdicts, taints, preferences, self._spread.scores(nodes), self._affinity.scores(nodes))
        return [
            verdict.resources
            + TAINT_WEIGHT * (MAX_SCORE - disliked)
            + NODE_AFFINITY_WEIGHT * preferred
            + SPREAD_WEIGHT * spread
            + POD_AFFINITY_WEIGHT * affinity
            for verdict, disliked, preferred, spread, affinity in zip(*columns, strict=True)
        ]


def _normalized(values: list[int]) -> list[int]:
    most = max(values)
    return [MAX_SCORE * value // most for value in values] if most else values
