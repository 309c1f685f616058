"""The kinds of config.openshift.io, Infrastructure apart."""

from typing import Literal

from pydantic import Field

from fakecp.api.resources import (
    IMAGE_DIGEST_MIRROR_SETS,
    IMAGE_TAG_MIRROR_SETS,
    INGRESS_CONFIGS,
    NETWORK_CONFIGS,
    OAUTH_CONFIGS,
    Resource,
)
from fakecp.files.models import Model
from fakecp.openshift.models.common import Unmodelled, columns, condition, defaulted, nullable
from fakecp.openshift.models.definition import Definition


class CustomProfile(Model):
    ciphers: list[str] | None = None
    min_tls_version: Literal["VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13"] | None = Field(
        None, alias="minTLSVersion"
    )


class TLSProfile(Model):
    type: Literal["Old", "Intermediate", "Modern", "Custom"] | None = None
    old: Model | None = nullable()
    intermediate: Model | None = nullable()
    modern: Model | None = nullable()
    custom: CustomProfile | None = nullable()


class NamedCertificate(Model):
    names: list[str] | None = None


class ServingCerts(Model):
    named_certificates: list[NamedCertificate] | None = None


class APIServerSpec(Model):
    additional_cors_allowed_origins: list[str] | None = Field(None, alias="additionalCORSAllowedOrigins")
    audit: Model = defaulted({"profile": "Default"})
    serving_certs: ServingCerts | None = None
    tls_security_profile: TLSProfile | None = None


class APIServer(Unmodelled):
    spec: APIServerSpec


class IdentityProvider(Model):
    name: str | None = None


class TokenConfig(Model):
    access_token_inactivity_timeout: str | None = None
    access_token_max_age_seconds: int | None = None


class OAuthSpec(Model):
    identity_providers: list[IdentityProvider] | None = None
    token_config: TokenConfig | None = None


class OAuth(Unmodelled):
    spec: OAuthSpec


class ClusterNetwork(Model):
    cidr: str | None = None


class NetworkSpec(Model):
    cluster_network: list[ClusterNetwork] | None = None
    service_network: list[str] | None = None
    service_node_port_range: str | None = None


class Network(Model):
    """Its status is no subresource."""

    spec: NetworkSpec


class FeatureGateSpec(Model):
    feature_set: str | None = None
    """The sets differ between the rules of 2021 and the current ones, so a cluster adds their enum at its start."""
    custom_no_upgrade: Model | None = nullable()


class FeatureGate(Unmodelled):
    spec: FeatureGateSpec


class NodeSpec(Model):
    cgroup_mode: Literal["v2", ""] | None = None
    worker_latency_profile: Literal["Default", "MediumUpdateAverageReaction", "LowUpdateSlowReaction"] | None = None


class Node(Unmodelled):
    spec: NodeSpec


class IngressSpec(Model):
    domain: str | None = None


class Ingress(Unmodelled):
    spec: IngressSpec


class SchedulerSpec(Model):
    profile: Literal["", "LowNodeUtilization", "HighNodeUtilization", "NoScoring"] | None = None


class Scheduler(Unmodelled):
    spec: SchedulerSpec


class Mirror(Model):
    source: str
    mirrors: list[str] | None = None
    mirror_source_policy: Literal["NeverContactSource", "AllowContactingSource"] | None = None


class DigestMirrors(Model):
    image_digest_mirrors: list[Mirror] | None = None


class ImageDigestMirrorSet(Unmodelled):
    spec: DigestMirrors


class TagMirrors(Model):
    image_tag_mirrors: list[Mirror] | None = None


class ImageTagMirrorSet(Unmodelled):
    spec: TagMirrors


def _resource(plural: str, kind: str) -> Resource:
    return Resource("config.openshift.io", "v1", plural, kind, namespaced=False)


_VERSION_COLUMNS = columns(
    Version='.status.history[?(@.state=="Completed")].version',
    Available=condition("Available"),
    Progressing=condition("Progressing"),
    Since=condition("Progressing", "lastTransitionTime"),
    Status=condition("Progressing", "message"),
)
_OPERATOR_COLUMNS = columns(
    Version='.status.versions[?(@.name=="operator")].version',
    **{kind: condition(kind) for kind in ("Available", "Progressing", "Degraded")},
    Since=condition("Available", "lastTransitionTime"),
)

DEFINITIONS = [
    Definition(_resource("apiservers", "APIServer"), {"v1": APIServer}),
    Definition(
        _resource("clusteroperators", "ClusterOperator"), {"v1": Unmodelled}, {"shortNames": ["co"]}, _OPERATOR_COLUMNS
    ),
    Definition(_resource("clusterversions", "ClusterVersion"), {"v1": Unmodelled}, each_version=_VERSION_COLUMNS),
    Definition(_resource("featuregates", "FeatureGate"), {"v1": FeatureGate}),
    Definition(_resource("nodes", "Node"), {"v1": Node}),
    Definition(_resource("proxies", "Proxy"), {"v1": Unmodelled}),
    Definition(_resource("schedulers", "Scheduler"), {"v1": Scheduler}),
    Definition(IMAGE_DIGEST_MIRROR_SETS, {"v1": ImageDigestMirrorSet}, {"shortNames": ["idms"]}),
    Definition(IMAGE_TAG_MIRROR_SETS, {"v1": ImageTagMirrorSet}, {"shortNames": ["itms"]}),
    Definition(INGRESS_CONFIGS, {"v1": Ingress}),
    Definition(NETWORK_CONFIGS, {"v1": Network}),
    Definition(OAUTH_CONFIGS, {"v1": OAuth}),
]
