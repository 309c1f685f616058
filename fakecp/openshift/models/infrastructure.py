from typing import Literal

from pydantic import Field

from fakecp.api.resources import INFRASTRUCTURES
from fakecp.files.models import Model
from fakecp.openshift.models.definition import Definition

PlatformType = Literal[
    "", "AWS", "Azure", "BareMetal", "GCP", "Libvirt", "OpenStack", "None", "VSphere", "oVirt", "IBMCloud", "KubeVirt",
    "EquinixMetal", "PowerVS", "AlibabaCloud", "Nutanix", "External",
]  # fmt: skip
ControlPlaneTopology = Literal["HighlyAvailable", "HighlyAvailableArbiter", "SingleReplica", "DualReplica", "External"]


class Platform(Model):
    type: PlatformType | None = None


class CloudConfig(Model):
    name: str | None = None
    key: str | None = None


class InfrastructureSpec(Model):
    cloud_config: CloudConfig | None = None
    platform_spec: Platform | None = None


class InfrastructureStatus(Model):
    control_plane_topology: ControlPlaneTopology = "HighlyAvailable"
    infrastructure_topology: Literal["HighlyAvailable", "SingleReplica"] = "HighlyAvailable"
    cpu_partitioning: Literal["None", "AllNodes"] = "None"
    infrastructure_name: str | None = None
    api_server_url: str | None = Field(None, alias="apiServerURL")
    api_server_internal_uri: str | None = Field(None, alias="apiServerInternalURI")
    etcd_discovery_domain: str | None = None
    platform: PlatformType | None = None
    platform_status: Platform | None = None


class Infrastructure(Model):
    spec: InfrastructureSpec
    status: InfrastructureStatus | None = None


DEFINITIONS = [Definition(INFRASTRUCTURES, {"v1": Infrastructure})]
