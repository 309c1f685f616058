"""The kinds of operator.openshift.io, KubeDescheduler apart."""

from typing import Literal

from pydantic import Field

from fakecp.api.resources import IMAGE_CONTENT_SOURCE_POLICIES, Resource
from fakecp.files.models import Model
from fakecp.openshift.models.common import LogLevel, Unmodelled, defaulted
from fakecp.openshift.models.definition import Definition

DNSLogLevel = Literal["Normal", "Debug", "Trace"]
ForwardingPolicy = Literal["Random", "RoundRobin", "Sequential"]


class Toleration(Model):
    key: str | None = None
    operator: str | None = None
    value: str | None = None
    effect: str | None = None
    toleration_seconds: int | None = None


class NodePlacement(Model):
    node_selector: dict[str, str] | None = None
    tolerations: list[Toleration] | None = None


class DNSOverTLS(Model):
    server_name: str | None = None


class TransportConfig(Model):
    transport: Literal["TLS", "Cleartext", ""] | None = None
    tls: DNSOverTLS | None = None


class ForwardPlugin(Model):
    policy: ForwardingPolicy = "Random"
    transport_config: TransportConfig | None = None


class Server(Model):
    name: str | None = None
    forward_plugin: ForwardPlugin | None = None


class Upstream(Model):
    type: Literal["SystemResolvConf", "Network", ""]
    port: int = Field(53, ge=1, le=65535)


class UpstreamResolvers(Model):
    policy: ForwardingPolicy = "Sequential"
    transport_config: TransportConfig | None = None
    upstreams: list[Upstream] = defaulted([{"type": "SystemResolvConf"}])


class DNSSpec(Model):
    log_level: DNSLogLevel = "Normal"
    operator_log_level: DNSLogLevel = "Normal"
    node_placement: NodePlacement | None = None
    servers: list[Server] | None = None
    upstream_resolvers: UpstreamResolvers = defaulted({})


class DNS(Model):
    spec: DNSSpec | None = None
    status: Model | None = None


class OperatorSpec(Model):
    log_level: LogLevel = "Normal"
    operator_log_level: LogLevel = "Normal"


class Storage(Unmodelled):
    spec: OperatorSpec


class KubeControllerManagerSpec(OperatorSpec):
    use_more_secure_service_ca: bool = Field(False, alias="useMoreSecureServiceCA")


class KubeControllerManager(Unmodelled):
    spec: KubeControllerManagerSpec


class ImageContentSourcePolicy(Model):
    spec: Model


def _resource(plural: str, kind: str) -> Resource:
    return Resource("operator.openshift.io", "v1", plural, kind, namespaced=False)


DEFINITIONS = [
    Definition(_resource("dnses", "DNS"), {"v1": DNS}),
    Definition(_resource("storages", "Storage"), {"v1": Storage}),
    Definition(
        _resource("kubecontrollermanagers", "KubeControllerManager"),
        {"v1": KubeControllerManager},
        {"categories": ["coreoperators"]},
    ),
    Definition(
        IMAGE_CONTENT_SOURCE_POLICIES,
        {"v1alpha1": ImageContentSourcePolicy},
        each_version={"subresources": {"status": {}}},
    ),
]
