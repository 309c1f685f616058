from fakecp.api.errors import BadRequest, Invalid
from fakecp.api.users import Access, User
from fakecp.registry import bodies
from fakecp.registry.handler import Handler
from fakecp.registry.request import Reply, Request, Single


class MaySubject(Handler):
    """OpenShift's own review, by which `oc login` asks whether it should offer `oc new-project`."""

    async def create(self, request: Request) -> Reply:
        asked, authorizer, subject = bodies.resource_body(request), self.backend.authorizer, request.user
        if problems := list(request.served.strategy.validate(asked)):
            raise Invalid.of(request.resource.group, request.resource.kind, "", problems)
        if set(asked["scopes"] or ()) - {"user:full"}:
            raise BadRequest("fakecp does not implement scopes in a SubjectAccessReview")
        if asked["user"] or asked["groups"]:
            # Everybody may ask about themselves, so the right to this resource does not cover others.
            authorizer.require(Access(request.user, "create", "authorization.k8s.io", "subjectaccessreviews"))
            subject = User(asked["user"], tuple(asked["groups"] or ()))
        resource, _, subresource = asked["resource"].partition("/")
        what = (asked["resourceAPIGroup"], resource, asked["namespace"], asked["resourceName"], subresource)
        access = Access(subject, asked["verb"], *what, asked["path"])
        answer = {"kind": "SubjectAccessReviewResponse", "apiVersion": request.resource.api_version}
        details = {"namespace": asked["namespace"], "reason": authorizer.reason(access)}
        return Single(answer | {"allowed": authorizer.allows(access)} | {k: v for k, v in details.items() if v}, 201)


HANDLER = MaySubject
