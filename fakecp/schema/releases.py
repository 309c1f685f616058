"""The Kubernetes release that is served, and its feature gates. No other module names a version."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Release:
    version: str
    gates: Mapping[str, bool]
    """Those that our code asks about, with their defaults."""


_OFF_IN_1_34 = (
    *("ClusterTrustBundleProjection", "ContainerRestartRules", "ContainerStopSignals", "DRAExtendedResource"),
    *("DeploymentReplicaSetTerminatingReplicas", "EnvFiles", "HostnameOverride", "ImageVolume"),
    *("PodCertificateRequest", "ResourceHealthStatus"),
)
SERVED = Release("v1.34.3", dict.fromkeys(_OFF_IN_1_34, False))


def enabled(gate: str) -> bool:
    return SERVED.gates[gate]
