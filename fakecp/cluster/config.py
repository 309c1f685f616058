"""Everything that can be set on the command line or in `--config`, where the names are camelCase."""

import dataclasses
import ipaddress
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from fakecp.api import quantity
from fakecp.api.errors import UsageError
from fakecp.files.settings import Settings
from fakecp.gocompat import times
from fakecp.sdk.plugin import OpenShiftRules

PresetName = Literal["default", "kubernetes", "kind", "openshift", "sno"]


@dataclass(frozen=True)
class NodePool(Settings):
    name: str
    """Its nodes are NAME-0, NAME-1 and so on."""
    count: int = 1
    capacity: dict[str, str | int] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    annotations: dict[str, str] = field(default_factory=dict)
    taints: list[dict[str, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        for resource, amount in self.capacity.items():
            try:
                quantity.parse(str(amount))
            except ValueError:
                raise ValueError(f"capacity.{resource}: {amount!r} is no quantity, such as 4 or 16Gi") from None


@dataclass(frozen=True)
class Config(Settings):
    preset: PresetName = "default"
    kubernetes_version: str | float | None = None
    feature_gates: list[str] = field(default_factory=list)
    runtime_config: list[str] = field(default_factory=list)
    event_ttl: str = "1h"
    audit_log_path: Path | None = None
    audit_policy_file: Path | None = None
    nodes: int | None = None
    node_pools: list[NodePool] = field(default_factory=list)
    controllers: list[str] = field(default_factory=lambda: ["*"])
    enable_admission_plugins: list[str] = field(default_factory=list)
    disable_admission_plugins: list[str] = field(default_factory=list)
    openshift_rules: OpenShiftRules = "current"
    extensions: list[str] = field(default_factory=list)
    manifests: list[Path] = field(default_factory=list)
    load: Path | None = None
    programs: dict[str, str] = field(default_factory=dict)
    program_env: list[str] = field(default_factory=list)
    program_network: Literal["auto", "shared", "private"] = "auto"
    webhook_services: dict[str, int | str] = field(default_factory=dict)
    skip_services: list[str] = field(default_factory=list)
    data: Path | None = None
    kubeconfig: Path | None = None
    host: str = "127.0.0.1"
    allow_remote: bool = False
    tls_names: list[str] = field(default_factory=list)
    port: int | None = None
    seed: int | None = None
    real_delays: bool = False
    service_cluster_ip_range: str = "10.96.0.0/16"

    def __post_init__(self) -> None:
        if min([self.nodes or 0, *(pool.count for pool in self.node_pools)]) < 0:
            raise UsageError("the number of nodes cannot be negative")
        if not _is_service_range(given := self.service_cluster_ip_range):
            raise UsageError(f"the Services' range is one IPv4 network of /28 or more, as 10.0.0.0/24, not {given!r}")
        if self.audit_policy_file and not self.audit_log_path:
            raise UsageError("--audit-policy-file needs --audit-log-path")
        try:
            if times.parse_duration(self.event_ttl) < 0:
                raise ValueError
        except ValueError:
            raise UsageError(f"--event-ttl takes a duration such as 90m, or 0, not {self.event_ttl}") from None
        if odd := [name for name in self.tls_names if not re.fullmatch("[-A-Za-z0-9_.:*]+", name)]:
            raise UsageError(f"{odd[0]!r} is neither a host name in ASCII nor an address")
        if odd := [name for name in self.program_env if "=" in name]:
            raise UsageError(f"--program-env takes a variable's name, not {odd[0].partition('=')[0]}=...")
        if odd := [name for name in self.skip_services if not re.fullmatch(r"\*|[^/:=]+/[^/:=]+", name)]:
            raise UsageError(f"a service to skip is given as NAMESPACE/NAME or '*', not as {odd[0]}")
        for service, port in self.webhook_services.items():
            if not re.fullmatch("[^/:]+/[^/:]+=[0-9]{1,5}", f"{service}={port}") or not 0 < int(port) < 2**16:
                raise UsageError(f"a service is given as NAMESPACE/NAME=PORT, not as {service}={port}")


def _is_service_range(text: str) -> bool:
    try:
        return ipaddress.IPv4Network(text).num_addresses >= 16
    except ValueError:
        return False


def read(path: Path) -> Config:
    """Paths in the file count from its folder."""
    from fakecp.files import manifests, models, yaml_text

    text = manifests.read_file(path)
    try:
        config = models.parse(Config, yaml_text.only_document(text) or {})
    except (UsageError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from None

    def beside(given: Path | None) -> Path | None:
        return given and path.parent / given

    return dataclasses.replace(
        config,
        extensions=[_extension_beside(path, each) for each in config.extensions],
        manifests=[path.parent / each for each in config.manifests],
        audit_log_path=config.audit_log_path if config.audit_log_path == Path("-") else beside(config.audit_log_path),
        audit_policy_file=beside(config.audit_policy_file),
        load=beside(config.load),
        data=beside(config.data),
        kubeconfig=beside(config.kubeconfig),
    )


def _extension_beside(config_file: Path, reference: str) -> str:
    source, _, name = reference.rpartition(":")
    file = config_file.parent / (source if source.endswith(".py") else f"{source}.py")
    return f"{file}:{name}" if source.endswith(".py") or file.is_file() else reference
