from pydantic import Field

from fakecp.api.models import Model
from fakecp.api.openshift.common import Unmodelled
from fakecp.api.openshift.definition import Definition
from fakecp.api.resources import Resource


class APIRequestCountSpec(Model):
    number_of_users_to_report: int = Field(10, ge=0, le=100)


class APIRequestCount(Unmodelled):
    spec: APIRequestCountSpec


RESOURCE = Resource("apiserver.openshift.io", "v1", "apirequestcounts", "APIRequestCount", namespaced=False)
DEFINITIONS = [Definition(RESOURCE, {"v1": APIRequestCount})]
