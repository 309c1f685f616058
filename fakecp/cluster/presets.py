"""The clusters that `--preset` names."""

from collections.abc import Sequence
from dataclasses import dataclass

from fakecp.cluster.api_server import api_server
from fakecp.cluster.config import PresetName
from fakecp.cluster.system_pods import SYSTEM_PODS
from fakecp.controllers.descheduler_operator.extension import DESCHEDULER
from fakecp.controllers.kubelet.extension import KUBELET, METRICS
from fakecp.controllers.kubernetes import CONTROLLERS, LOCAL_PATH
from fakecp.openshift.extension import openshift
from fakecp.sdk.extension import Extension


@dataclass(frozen=True)
class Preset:
    additions: tuple[Extension, ...]
    workers: int = 3
    control_plane_nodes: int = 0
    control_plane_role: str = "master"
    """Names the taint of those nodes. OpenShift still has the old word."""
    single_node: bool = False
    """One node is both control plane and worker, with workload partitioning."""

    def extensions(self, runtime_config: Sequence[str] = ()) -> tuple[Extension, ...]:
        return (api_server(runtime_config), CONTROLLERS, LOCAL_PATH, KUBELET, METRICS, *self.additions)


PRESETS: dict[PresetName, Preset] = {
    "default": Preset((openshift(enforcing=False), DESCHEDULER)),
    "kubernetes": Preset((openshift(enforcing=False).dormant(), DESCHEDULER.dormant())),
    "kind": Preset(
        (openshift(enforcing=False).dormant(), DESCHEDULER.dormant(), SYSTEM_PODS),
        control_plane_nodes=1,
        control_plane_role="control-plane",
    ),
    "openshift": Preset((openshift(enforcing=True), DESCHEDULER), control_plane_nodes=3),
    "sno": Preset(
        (openshift(enforcing=True, single_node=True), DESCHEDULER), workers=0, control_plane_nodes=1, single_node=True
    ),
}
