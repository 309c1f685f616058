from fakecp.api.errors import Forbidden, NotFound
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

IMMORTAL = ("default", "kube-system", "kube-public")


class NamespaceLifecycle(Plugin):
    """Nothing is written into a namespace that is missing, or created in one that is on its way out."""

    rule = Rule({"*"}, {Operation.CREATE, Operation.UPDATE, Operation.DELETE})

    def mutate(self, request: AdmissionRequest) -> None:
        if request.operation is Operation.DELETE:
            if request.resource == NAMESPACES and request.name in IMMORTAL:
                raise request.forbidden("this namespace may not be deleted")
            return
        if not request.namespace or request.resource.plural == "localsubjectaccessreviews":
            return
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        if namespace is None:
            raise NotFound.of(NAMESPACES, request.namespace)
        if request.operation is Operation.CREATE and namespace["status"]["phase"] == "Terminating":
            raise _terminating(request)


def _terminating(request: AdmissionRequest) -> Forbidden:
    namespace = request.namespace
    error = request.forbidden(f"unable to create new content in namespace {namespace} because it is being terminated")
    cause = {"reason": "NamespaceTerminating", "message": f"namespace {namespace} is being terminated"}
    return Forbidden(error.message, (error.details or {}) | {"causes": [cause | {"field": "metadata.namespace"}]})
