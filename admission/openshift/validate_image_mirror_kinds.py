from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import IMAGE_CONTENT_SOURCE_POLICIES, IMAGE_DIGEST_MIRROR_SETS, IMAGE_TAG_MIRROR_SETS
from fakecp.sdk.admission import AdmissionRequest

MIRROR_SETS = (IMAGE_DIGEST_MIRROR_SETS, IMAGE_TAG_MIRROR_SETS)


class ValidateImageMirrorKinds(Validator):
    """Forbid mixing the old kind of mirror configuration with the new ones. Upstream had this rule and reverted it."""

    rule = on_writes(
        *(r.name + part for r in (IMAGE_CONTENT_SOURCE_POLICIES, *MIRROR_SETS) for part in ("", "/status"))
    )
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        kind, verb = request.resource.kind, request.operation.value.lower()
        rivals = MIRROR_SETS if kind == IMAGE_CONTENT_SOURCE_POLICIES.kind else (IMAGE_CONTENT_SOURCE_POLICIES,)
        if rival := next((resource for resource in rivals if self.context.client.list(resource)), None):
            yield field.forbidden(f"Kind.{kind}", f"can't {verb} {kind} when {rival.kind} resources exist")
