from fakecp.api import errors, meta
from fakecp.api.errors import Forbidden
from fakecp.api.meta import Object
from fakecp.api.resources import ROLE_BINDINGS
from fakecp.openshift.handlers import projects
from fakecp.registry import bodies
from fakecp.registry.handler import Handler
from fakecp.registry.request import Reply, Request, Single

RESERVED = ("openshift", "kubernetes", "kube")


class ProjectRequests(Handler):
    """Make a namespace with the requester as its admin."""

    async def list(self, request: Request) -> Reply:
        """How `oc new-project` asks whether it may."""
        if not self.backend.authorizer.allows(request.access("create")):
            raise Forbidden("You may not request a new project via this API.")
        return Single(errors.status(status="Success"))

    async def create(self, request: Request) -> Reply:
        asked = bodies.resource_body(request)
        name = meta.name(asked)
        for word in RESERVED:
            if name == word:
                raise Forbidden.of(projects.IN_MESSAGES, name, f'cannot request a project with the name "{name}"')
            if name.startswith(f"{word}-"):
                raise Forbidden.of(projects.IN_MESSAGES, name, f'cannot request a project starting with "{word}-"')
        annotations = {
            "openshift.io/description": asked.get("description", ""),
            "openshift.io/display-name": asked.get("displayName", ""),
            "openshift.io/requester": request.user.name,
        }
        project = await projects.create_project(
            self.backend, request, {"metadata": {"name": name, "annotations": annotations}}
        )
        if not request.dry_run:
            await projects.as_server(self.backend, request, ROLE_BINDINGS, _admin_binding(name, request.user.name))
        return project


def _admin_binding(namespace: str, user: str) -> Object:
    return {
        "metadata": {"namespace": namespace, "name": "admin"},
        "roleRef": {"apiGroup": ROLE_BINDINGS.group, "kind": "ClusterRole", "name": "admin"},
        "subjects": [{"apiGroup": ROLE_BINDINGS.group, "kind": "User", "name": user}],
    }


HANDLER = ProjectRequests
