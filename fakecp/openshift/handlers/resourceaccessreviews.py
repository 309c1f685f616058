from fakecp.api import meta, users
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, ROLE_BINDINGS
from fakecp.api.users import Access, User
from fakecp.registry import bodies
from fakecp.registry.handler import Handler
from fakecp.registry.reader import StoreReader
from fakecp.registry.request import Reply, Request, Single


class WhoCan(Handler):
    """Answer `oc adm policy who-can` by trying every subject that a binding names."""

    async def create(self, request: Request) -> Reply:
        asked = bodies.resource_body(request)
        namespace = request.namespace or asked["namespace"]
        resource, _, subresource = asked["resource"].partition("/")

        def may(user: User) -> bool:
            what = (asked["resourceAPIGroup"], resource, namespace, asked["resourceName"], subresource, asked["path"])
            return self.backend.authorizer.allows(Access(user, asked["verb"], *what))

        reader = StoreReader(self.backend.store)
        bindings = [*reader.list(CLUSTER_ROLE_BINDINGS), *(reader.list(ROLE_BINDINGS, namespace) if namespace else ())]
        people: set[str] = set()
        groups: set[str] = set()
        for binding, subject in ((each, subject) for each in bindings for subject in each.get("subjects", ())):
            if subject["kind"] == "ServiceAccount":
                people.add(
                    users.service_account(subject.get("namespace", meta.namespace(binding)), subject["name"]).name
                )
            else:
                (groups if subject["kind"] == "Group" else people).add(subject["name"])
        answer = {
            "kind": "ResourceAccessReviewResponse",
            "apiVersion": request.resource.api_version,
            "namespace": namespace,
            "users": sorted(name for name in people if may(User(name, ()))),
            "groups": sorted(name for name in groups if may(User("", (name,)))),
            "evalutionError": "",
        }
        return Single(answer, 201)


HANDLER = WhoCan
