"""One try at placing one pod: upstream's default filters, in their order, and its scores, with their weights."""

from collections.abc import Sequence

from fakecp.controllers.scheduler import images, node_fit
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
        self._pod, self._state, self._verdicts, self._profile = pod, state, verdicts, profile
        self.volumes = Volumes(pod, state, client)
        self._spread = Spread(pod, state, client)
        self._affinity = PodAffinity(pod, state, client)
        self.devices = Devices(pod.pod, client) if "resourceClaims" in pod.pod["spec"] else None
        filters = (self.volumes, self._spread, self._affinity)
        # Most pods have none of these, and each would be asked about a hundred nodes.
        self._filters = [each.refusal for each in filters if each.may_refuse]
        self._filters += [self.devices.refusal] if self.devices else []

    def refusal(self, node: NodeInfo) -> Refusal | None:
        known = self._verdicts.get(node)
        if known is None or known[0] != node.version:
            known = self._verdicts[node] = (node.version, node_fit.judge(self._pod, node, self._profile))
        if refused := known[1].refusal:
            return refused
        for judge in self._filters:
            if refused := judge(node):
                return refused
        return None

    def scores(self, nodes: Sequence[NodeInfo]) -> list[int]:
        """For nodes that did not refuse."""
        if self._profile == node_fit.NO_SCORING:
            return [0] * len(nodes)
        _, resources, disliked, preferred = zip(*[self._verdicts[node][1] for node in nodes], strict=True)
        totals = [score + TAINT_WEIGHT * MAX_SCORE for score in resources]
        for weight, scores in (
            (-TAINT_WEIGHT, _normalized(disliked)),
            (NODE_AFFINITY_WEIGHT, _normalized(preferred)),
            (SPREAD_WEIGHT, self._spread.scores(nodes)),
            (POD_AFFINITY_WEIGHT, self._affinity.scores(nodes)),
            (1, images.scores(self._pod.pod, nodes, self._state) if self._state.image_holders else ()),
        ):
            if any(scores):
                totals = [total + weight * score for total, score in zip(totals, scores, strict=True)]
        return totals


def _normalized(values: Sequence[int]) -> Sequence[int]:
    return [MAX_SCORE * value // most for value in values] if any(values) and (most := max(values)) else values
