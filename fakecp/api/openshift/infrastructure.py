from typing import Literal

from fakecp.api.models import Model
from fakecp.api.openshift.definition import Definition
from fakecp.api.resources import INFRASTRUCTURES


class InfrastructureStatus(Model):
    control_plane_topology: Literal[
        "HighlyAvailable", "HighlyAvailableArbiter", "SingleReplica", "DualReplica", "External"
    ] = "HighlyAvailable"
    infrastructure_topology: Literal["HighlyAvailable", "SingleReplica"] = "HighlyAvailable"
    cpu_partitioning: Literal["None", "AllNodes"] = "None"
    infrastructure_name: str | None = None


class Infrastructure(Model):
    spec: Model
    status: InfrastructureStatus | None = None


DEFINITIONS = [Definition(INFRASTRUCTURES, {"v1": Infrastructure})]
