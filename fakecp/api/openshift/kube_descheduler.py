from typing import Literal

from pydantic import Field

from fakecp.api.models import Model
from fakecp.api.openshift.definition import Definition
from fakecp.api.resources import KUBE_DESCHEDULERS


class KubeDeschedulerSpec(Model):
    profiles: list[str] | None = Field(None, max_length=11)
    descheduling_interval_seconds: int | None = Field(None, ge=1)
    mode: Literal["Automatic", "Predictive"] = "Predictive"


class KubeDescheduler(Model):
    spec: KubeDeschedulerSpec
    status: Model | None = None


DEFINITIONS = [Definition(KUBE_DESCHEDULERS, {"v1": KubeDescheduler})]
