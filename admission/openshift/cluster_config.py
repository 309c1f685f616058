"""The cluster-wide settings that several plugins read."""

from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import INFRASTRUCTURES
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.protocols import Reader

SINGLETON = ObjectKey("", "cluster")


def infrastructure_status(reader: Reader, request: AdmissionRequest) -> Object:
    infrastructure = reader.find(INFRASTRUCTURES, SINGLETON)
    if infrastructure is None:
        raise request.forbidden('infrastructure.config.openshift.io "cluster" not found')
    return infrastructure.get("status") or {}
