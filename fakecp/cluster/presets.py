"""The clusters that `--preset` names."""

from dataclasses import dataclass

from fakecp.admission.openshift import DENY_DELETE_CONFIGURATION, SCC
from fakecp.cluster.config import PresetName


@dataclass(frozen=True)
class Preset:
    workers: int
    openshift: bool = True
    control_plane_nodes: int = 0
    single_node: bool = False
    """One node is both control plane and worker, with workload partitioning."""
    admission_plugins: tuple[str, ...] = ()
    """Beyond those that are on by default."""


PRESETS: dict[PresetName, Preset] = {
    "default": Preset(workers=3),
    "kubernetes": Preset(workers=3, openshift=False),
    "openshift": Preset(workers=3, control_plane_nodes=3, admission_plugins=(SCC, DENY_DELETE_CONFIGURATION)),
    "sno": Preset(
        workers=0, control_plane_nodes=1, single_node=True, admission_plugins=(SCC, DENY_DELETE_CONFIGURATION)
    ),
}
