from typing import Literal

from pydantic import Field

from fakecp.api.resources import SCCS
from fakecp.files.models import Model
from fakecp.openshift.models.common import columns, nullable
from fakecp.openshift.models.definition import Definition


class IDRange(Model):
    min: int | None = None
    max: int | None = None


class GroupStrategy(Model):
    type: str | None = None
    ranges: list[IDRange] | None = None


class UserStrategy(Model):
    type: str | None = None
    uid: int | None = None
    uid_range_min: int | None = None
    uid_range_max: int | None = None


class SELinuxOptions(Model):
    level: str | None = None
    role: str | None = None
    type: str | None = None
    user: str | None = None


class SELinuxStrategy(Model):
    type: str | None = None
    se_linux_options: SELinuxOptions | None = None


class AllowedFlexVolume(Model):
    driver: str


class SecurityContextConstraints(Model):
    priority: int | None = nullable()
    users: list[str] | None = nullable()
    groups: list[str] | None = nullable()
    allow_privileged_container: bool | None = None
    allow_host_dir_volume_plugin: bool | None = None
    allow_host_network: bool | None = None
    allow_host_ports: bool | None = None
    allow_host_pid: bool | None = Field(None, alias="allowHostPID")
    allow_host_ipc: bool | None = Field(None, alias="allowHostIPC")
    allow_privilege_escalation: bool | None = nullable()
    default_allow_privilege_escalation: bool | None = nullable()
    allowed_capabilities: list[str] | None = nullable()
    default_add_capabilities: list[str] | None = nullable()
    required_drop_capabilities: list[str] | None = nullable()
    allowed_flex_volumes: list[AllowedFlexVolume] | None = nullable()
    allowed_unsafe_sysctls: list[str] | None = nullable()
    forbidden_sysctls: list[str] | None = nullable()
    read_only_root_filesystem: bool | None = None
    run_as_user: UserStrategy | None = nullable()
    se_linux_context: SELinuxStrategy | None = nullable()
    fs_group: GroupStrategy | None = nullable()
    supplemental_groups: GroupStrategy | None = nullable()
    seccomp_profiles: list[str] | None = nullable()
    volumes: list[str] | None = nullable()
    user_namespace_level: Literal["AllowHostLevel", "RequirePodLevel"] = "AllowHostLevel"


_COLUMNS = columns(
    Priv=".allowPrivilegedContainer",
    Caps=".allowedCapabilities",
    SELinux=".seLinuxContext.type",
    RunAsUser=".runAsUser.type",
    FSGroup=".fsGroup.type",
    SupGroup=".supplementalGroups.type",
    Priority=".priority",
    ReadOnlyRootFS=".readOnlyRootFilesystem",
    Volumes=".volumes",
)
DEFINITIONS = [Definition(SCCS, {"v1": SecurityContextConstraints}, {"shortNames": ["scc"]}, _COLUMNS)]
