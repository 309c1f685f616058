from pydantic import Field

from fakecp.api.resources import Resource
from fakecp.files.models import Model
from fakecp.openshift.models.common import Unmodelled
from fakecp.openshift.models.definition import Definition


class APIRequestCountSpec(Model):
    number_of_users_to_report: int = Field(10, ge=0, le=100)


class APIRequestCount(Unmodelled):
    spec: APIRequestCountSpec


RESOURCE = Resource("apiserver.openshift.io", "v1", "apirequestcounts", "APIRequestCount", namespaced=False)
DEFINITIONS = [Definition(RESOURCE, {"v1": APIRequestCount})]
