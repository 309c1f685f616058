"""The schema has types, enums and defaults. The other rules are ValidateRoute's, in the words of OpenShift itself."""

from typing import Literal

from pydantic import Field

from fakecp.api.resources import ROUTES
from fakecp.files.models import Model
from fakecp.openshift.models.common import Unmodelled, columns
from fakecp.openshift.models.definition import Definition


class Backend(Model):
    kind: Literal["Service", ""] = "Service"
    name: str | None = None
    weight: int = 100


class Port(Model):
    target_port: int | str | None = None


class SecretReference(Model):
    name: str | None = None


class TLS(Model):
    termination: Literal["edge", "reencrypt", "passthrough"] | None = None
    insecure_edge_termination_policy: Literal["Allow", "None", "Redirect", ""] | None = None
    certificate: str | None = None
    key: str | None = None
    ca_certificate: str | None = None
    destination_ca_certificate: str | None = Field(None, alias="destinationCACertificate")
    external_certificate: SecretReference | None = None


class RouteSpec(Model):
    to: Backend
    alternate_backends: list[Backend] | None = None
    host: str | None = None
    subdomain: str | None = None
    path: str | None = None
    port: Port | None = None
    tls: TLS | None = None
    wildcard_policy: Literal["None", "Subdomain", ""] = "None"


class RouteIngress(Model):
    router_name: str | None = None
    conditions: list[Model] | None = None


class RouteStatus(Model):
    ingress: list[RouteIngress] | None = None


class Route(Unmodelled):
    spec: RouteSpec
    status: RouteStatus | None = None


_COLUMNS = columns(
    Host=".status.ingress[0].host",
    Admitted='.status.ingress[0].conditions[?(@.type=="Admitted")].status',
    Service=".spec.to.name",
    TLS=".spec.tls.termination",
)
DEFINITIONS = [Definition(ROUTES, {"v1": Route}, {"categories": ["all"]}, _COLUMNS)]
