import dataclasses
from collections.abc import Sequence

from fakecp.api import field, meta, names, users
from fakecp.api.errors import BadRequest, Forbidden, NotFound, StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.users import Access
from fakecp.auth import rules
from fakecp.registry.request import Request
from fakecp.registry.stored import Stored

FULL_AUTHORITY = ({"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}, {"verbs": ["*"], "nonResourceURLs": ["*"]})
MAX_RIGHTS = 100_000
"""Rules multiply out into single rights, each of which is checked."""
_COLLECTOR_FIELDS = dict.fromkeys(("ownerReferences", "finalizers", "managedFields", "selfLink"))


class Granting(Stored):
    """The check comes after mutating admission and before validation."""

    def check(self, request: Request, new: Object, old: Object) -> None:
        raise NotImplementedError

    def prepare_create(self, request: Request, obj: Object) -> None:
        if users.MASTERS not in request.user.groups:
            # Upstream checks before it generates a name.
            is_named = request.verb != "create" or meta.dig(request.body, "metadata", "name")
            self.check(request if is_named else dataclasses.replace(request, name=""), obj, {})
        super().prepare_create(request, obj)

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        if users.MASTERS not in request.user.groups and not _only_collects_garbage(new, old):
            self.check(request, new, old)
        super().prepare_update(request, new, old)

    def require_held(self, request: Request, granted: Sequence[Object]) -> None:
        user, authorizer = request.user, self.backend.authorizer
        if rules.count_rights(granted) > MAX_RIGHTS:
            why = f"fakecp checks at most {MAX_RIGHTS} granted permissions for escalation"
            raise Forbidden.of(request.resource, request.name, why)
        if missing := rules.not_held(authorizer.rules_of(user, request.namespace), granted):
            who = f"user {quote(user.name)} (groups={users.quoted(user.groups)})"
            why = "\n".join([f"{who} is attempting to grant RBAC permissions not currently held:", *missing])
            if unresolved := authorizer.missing_roles(user, request.namespace, request.resource.plural):
                why += f"; resolution errors: [{field.aggregate(unresolved)}]"
            raise Forbidden.of(request.resource, request.name, why)


class Roles(Granting):
    def check(self, request: Request, new: Object, old: Object) -> None:
        authorizer, escalating = self.backend.authorizer, request.access("escalate")
        # The URL of a POST has no name in it.
        if authorizer.allows(dataclasses.replace(escalating, name="") if request.verb == "create" else escalating):
            return
        self.require_held(request, new["rules"] or ())
        aggregates = any(meta.dig(role, "aggregationRule", "clusterRoleSelectors") for role in (new, old))
        if aggregates and rules.not_held(authorizer.rules_of(request.user, ""), FULL_AUTHORITY):
            why = "must have cluster-admin privileges to use the aggregationRule"
            raise Forbidden.of(request.resource, request.name, why)


class Bindings(Granting):
    def check(self, request: Request, new: Object, old: Object) -> None:
        authorizer, reference = self.backend.authorizer, new["roleRef"]
        if reference["kind"] not in ("Role", "ClusterRole"):
            raise StatusError(f"unsupported role reference kind: {quote(reference['kind'])}")
        plural = f"{reference['kind'].lower()}s"
        if authorizer.allows(
            Access(request.user, "bind", reference["apiGroup"], plural, request.namespace, reference["name"])
        ):
            return
        if reference["kind"] == "Role" and not request.namespace:
            raise BadRequest("Namespace parameter required.")
        if not reference["name"]:
            raise BadRequest("Name parameter required.")
        if problems := names.path_segment(reference["name"]):
            raise BadRequest(f"Name parameter invalid: {quote(reference['name'])}: {';'.join(problems)}")
        role = authorizer.role_of(new)
        if role is None:
            # Upstream names the resource of the request, not that of the role.
            raise NotFound.of(request.resource, reference["name"])
        self.require_held(request, role["rules"] or ())


def _only_collects_garbage(new: Object, old: Object) -> bool:
    return meta.with_metadata(new, **_COLLECTOR_FIELDS) == meta.with_metadata(old, **_COLLECTOR_FIELDS)
