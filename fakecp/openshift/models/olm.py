"""The kinds of the Operator Lifecycle Manager that installing a bundle needs."""

from typing import Literal

from pydantic import Field

from fakecp.files.models import Model
from fakecp.openshift import olm
from fakecp.openshift.models.common import Unmodelled, columns
from fakecp.openshift.models.definition import Definition
from fakecp.openshift.models.role_binding_restriction import Selector


class Named(Model):
    name: str


class Mount(Named):
    mount_path: str


class Container(Named):
    env: list[Named] | None = None
    volume_mounts: list[Mount] | None = None


class PodSpec(Model):
    containers: list[Container]
    service_account_name: str | None = None
    volumes: list[Named] | None = None


class TemplateMetadata(Model):
    annotations: dict[str, str] | None = None


class Template(Model):
    metadata: TemplateMetadata | None = None
    spec: PodSpec


class DeploymentSpec(Model):
    selector: Selector
    template: Template


class Deployment(Named):
    label: dict[str, str] | None = None
    spec: DeploymentSpec


class Permission(Model):
    service_account_name: str
    rules: list[Model]


class Strategy(Model):
    deployments: list[Deployment]
    permissions: list[Permission] | None = None
    cluster_permissions: list[Permission] | None = None


class Install(Model):
    strategy: str
    spec: Strategy | None = None


class InstallMode(Model):
    type: str
    supported: bool


class Description(Named):
    version: str
    kind: str


class Descriptions(Model):
    owned: list[Description] | None = None
    required: list[Description] | None = None


class WebhookRule(Model):
    api_groups: list[str] | None = None
    resources: list[str] | None = None


class Webhook(Model):
    type: Literal["ValidatingAdmissionWebhook", "MutatingAdmissionWebhook", "ConversionWebhook"]
    generate_name: str
    admission_review_versions: list[str]
    side_effects: str
    deployment_name: str | None = None
    container_port: int = Field(443, ge=1, le=65535)
    rules: list[WebhookRule] | None = None
    conversion_crds: list[str] | None = Field(None, alias="conversionCRDs")


class NativeAPI(Model):
    group: str
    version: str
    kind: str


class ClusterServiceVersionSpec(Model):
    display_name: str
    install: Install
    install_modes: list[InstallMode] | None = None
    customresourcedefinitions: Descriptions | None = None
    apiservicedefinitions: Descriptions | None = None
    webhookdefinitions: list[Webhook] | None = None
    native_apis: list[NativeAPI] | None = Field(None, alias="nativeAPIs")
    min_kube_version: str | None = None
    replaces: str | None = None


class Phase(Model):
    phase: str | None = None
    last_transition_time: str | None = Field(None, json_schema_extra={"format": "date-time"})


class ClusterServiceVersionStatus(Phase):
    conditions: list[Phase] | None = None


class ClusterServiceVersion(Model):
    spec: ClusterServiceVersionSpec
    status: ClusterServiceVersionStatus | None = None


class OperatorGroupSpec(Model):
    target_namespaces: list[str] | None = None
    selector: Selector | None = None


class OperatorGroup(Model):
    spec: OperatorGroupSpec | None = None
    status: Model | None = None


_COLUMNS = columns(
    Display=".spec.displayName", Version=".spec.version", Replaces=".spec.replaces", Phase=".status.phase"
)

DEFINITIONS = [
    Definition(olm.CSVS, {"v1alpha1": ClusterServiceVersion}, {"shortNames": ["csv", "csvs"]}, _COLUMNS),
    Definition(olm.OPERATOR_GROUPS, {"v1": OperatorGroup}, {"shortNames": ["og"]}),
    Definition(olm.OPERATOR_CONDITIONS, {"v2": Unmodelled, "v1": Unmodelled}, {"shortNames": ["condition"]}),
]
