from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import OwnerReference
from fakecp.api.users import Access
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

CANNOT_BLOCK = "cannot set blockOwnerDeletion"


class OwnerReferencesPermissionEnforcement(Plugin):
    """An owner reference can delete an object or hold up its owner, so it takes the right to do that directly."""

    rule = Rule({"*"}, {Operation.CREATE, Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        resource, allows = request.resource, self.context.authorizer.allows
        before = meta.owners(request.old) if request.old else []
        if meta.owners(request.object) == before or (resource.name, request.subresource) == ("pods", "status"):
            return
        target = (resource.group, resource.plural, request.namespace, request.name, request.subresource)
        if request.old and not allows(Access(request.user, "delete", *target)):
            raise request.forbidden("cannot set an ownerRef on a resource you can't delete: , <nil>")
        if allows(Access(request.user, "update", "*", "*", name="*", subresource="finalizers")):
            return
        blocking = {owner["uid"] for owner in before if owner.get("blockOwnerDeletion")}
        for owner in meta.owners(request.object):
            if owner.get("blockOwnerDeletion") and owner["uid"] not in blocking:
                self._require_finalizers(request, owner)

    def _require_finalizers(self, request: AdmissionRequest, owner: OwnerReference) -> None:
        api_version, kind = owner["apiVersion"], owner["kind"]
        group = api_version.rpartition("/")[0]
        resource = next((r for r in self.context.client.served() if (r.group, r.kind) == (group, kind)), None)
        if resource is None:
            unmapped = f"cannot find RESTMapping for APIVersion {api_version} Kind {kind}"
            cause = f"no matches for kind {quote(kind)} in version {quote(api_version)}"
            raise request.forbidden(f"{CANNOT_BLOCK} in this case because {unmapped}: {cause}")
        namespace = request.namespace if resource.namespaced else ""
        access = Access(request.user, "update", group, resource.plural, namespace, owner["name"], "finalizers")
        if not self.context.authorizer.allows(access):
            refers = "an ownerReference refers to a resource you can't set finalizers on"
            raise request.forbidden(f"{CANNOT_BLOCK} if {refers}: , <nil>")
