"""The frame that the validators of OpenShift's custom resources share."""

from typing import ClassVar

from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin


def on_writes(*resources: str) -> Rule:
    return Rule(resources, {Operation.CREATE, Operation.UPDATE})


class Validator(Plugin):
    """Runs after the CRD's schema has passed the object, and reports everything in one 422."""

    singleton: ClassVar[bool] = True

    def validate(self, request: AdmissionRequest) -> None:
        old_spec = request.old.get("spec", {}) if request.operation is Operation.UPDATE else None
        problems = list(self.check(request, request.object.get("spec", {}), old_spec))
        if self.singleton and old_spec is None and request.name != "cluster":
            problems.insert(0, field.invalid("metadata.name", request.name, "must be cluster"))
        if problems:
            raise request.invalid(*problems)

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        """`old` is the previous spec, and None on create."""
        raise NotImplementedError
