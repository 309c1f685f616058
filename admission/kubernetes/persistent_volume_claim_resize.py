from fakecp.api.meta import ObjectKey
from fakecp.api.resources import STORAGE_CLASSES
from fakecp.domain import pods, quota
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin


class PersistentVolumeClaimResize(Plugin):
    """Let a claim grow only if it is bound and its class allows expansion."""

    rule = Rule({"persistentvolumeclaims"}, {Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        claim, old = request.object, request.old
        size, old_size = (pods.declared(each["spec"], "requests").get("storage", 0) for each in (claim, old))
        if size <= old_size:
            return
        if old["status"].get("phase") != "Bound":
            raise request.forbidden("Only bound persistent volume claims can be expanded")
        name = quota.storage_class_of(claim) or ""
        storage_class = self.context.client.find(STORAGE_CLASSES, ObjectKey("", name)) or {}
        if name != quota.storage_class_of(old) or not storage_class.get("allowVolumeExpansion"):
            raise request.forbidden(
                "only dynamically provisioned pvc can be resized and "
                "the storageclass that provisions the pvc must support resize"
            )
