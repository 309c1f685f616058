"""What a pod needs before any of its containers can start."""

from fakecp.controllers.kubelet.node_state import NodeState
from fakecp.controllers.kubelet.pod_state import PodState
from fakecp.controllers.kubelet.sources import Missing, Sources


def make(state: PodState, node: NodeState, sources: Sources) -> bool:
    """Returns whether the pod has its sandbox."""
    if not state.has_sandbox:
        try:
            sources.volumes()
        except Missing as error:
            if state.mount_problem != str(error):
                state.mount_problem = str(error)
                state.note("FailedMount", str(error), warning=True)
            return False
        state.has_sandbox = True
    return True
