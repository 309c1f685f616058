from fakecp.api import meta
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

FINALIZERS = {
    "persistentvolumeclaims": "kubernetes.io/pvc-protection",
    "persistentvolumes": "kubernetes.io/pv-protection",
    "volumeattributesclasses.storage.k8s.io": "kubernetes.io/vac-protection",
}


class StorageObjectInUseProtection(Plugin):
    """Hold up the deletion of storage until a controller has seen that nothing uses it."""

    rule = Rule(FINALIZERS, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        finalizer = FINALIZERS[request.resource.name]
        if finalizer not in meta.finalizers(request.object):
            request.object["metadata"].setdefault("finalizers", []).append(finalizer)
