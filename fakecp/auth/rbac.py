"""Role-based access control."""

import html
from collections.abc import Iterable
from typing import NamedTuple

from fakecp.api import errors, field, meta, users
from fakecp.api.errors import Forbidden
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES
from fakecp.api.users import Access, User
from fakecp.auth import rules
from fakecp.sdk.protocols import Reader

MAX_REMEMBERED = 10_000


class Grant(NamedTuple):
    binding: Object
    subject: Object
    rules: list[Object] | None
    """None when the binding's role does not exist."""


class Rbac:
    def __init__(self, reader: Reader, *, always_allow: bool = False) -> None:
        self._reader, self._always_allow = reader, always_allow
        self._grants: dict[tuple[User, str], list[Grant]] = {}
        self._candidates: dict[tuple[object, ...], list[tuple[Grant, Object]]] = {}
        """For each kind of request on a resource, the rules that allow it for some name or for all."""
        self.generation = 0
        """Moves whenever a role or a binding changes, so that a remembered decision can be dropped."""
        for resource in (ROLES, ROLE_BINDINGS, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS):
            reader.watch(resource, self._forget)

    def allows(self, access: Access) -> bool:
        return users.MASTERS in access.user.groups or self._always_allow or self._granting(access) is not None

    def require(self, access: Access) -> None:
        if not self.allows(access):
            raise refusal(access, self.reason(access))

    def reason(self, access: Access) -> str:
        """The binding that allows the access, or the missing roles that might have."""
        if users.MASTERS in access.user.groups or self._always_allow:
            return ""
        if grant := self._granting(access):
            return f"RBAC: allowed by {_describe(grant)}"
        missing = self.missing_roles(access.user, access.namespace)
        return f"RBAC: {field.aggregate(missing)}" if missing else ""

    def rules_of(self, user: User, namespace: str) -> list[Object]:
        return [rule for grant in self._grants_of(user, namespace) for rule in grant.rules or ()]

    def missing_roles(self, user: User, namespace: str, noun: str = "") -> list[str]:
        """A complaint for each. Without a noun, it calls the role by its kind."""
        references = (grant.binding["roleRef"] for grant in self._grants_of(user, namespace) if grant.rules is None)
        return [f"{noun or ref['kind'].lower()}.{ROLES.group} {quote(ref['name'])} not found" for ref in references]

    def role_of(self, binding: Object) -> Object | None:
        reference = binding["roleRef"]
        if reference["kind"] == "Role":
            return self._reader.find(ROLES, ObjectKey(meta.namespace(binding), reference["name"]))
        return self._reader.find(CLUSTER_ROLES, ObjectKey("", reference["name"]))

    def _granting(self, access: Access) -> Grant | None:
        user, namespace = access.user, access.namespace
        kind = (user.name, user.groups, namespace, access.verb, access.group, access.resource, access.subresource)
        candidates = None if access.path else self._candidates.get(kind)
        if candidates is None:
            held = ((grant, rule) for grant in self._grants_of(user, namespace) for rule in grant.rules or ())
            candidates = [(grant, rule) for grant, rule in held if rules.allows_some_name(rule, access)]
            if len(self._candidates) >= MAX_REMEMBERED:
                self._candidates.clear()
            if not access.path:
                self._candidates[kind] = candidates
        for grant, rule in candidates:
            if rules.allows_name(rule, access):
                return grant
        return None

    def _grants_of(self, user: User, namespace: str) -> list[Grant]:
        grants = self._grants.get((user, namespace))
        if grants is None:
            if len(self._grants) >= MAX_REMEMBERED:
                self._grants.clear()
            grants = self._grants[user, namespace] = list(self._find_grants(user, namespace))
        return grants

    def _forget(self, old: Object | None, new: Object | None) -> None:
        self.generation += 1
        self._candidates.clear()
        self._grants.clear()

    def _find_grants(self, user: User, namespace: str) -> Iterable[Grant]:
        if namespace:
            yield from self._grants_of(user, "")
        for binding in self._reader.list(ROLE_BINDINGS if namespace else CLUSTER_ROLE_BINDINGS, namespace):
            if subject := next((s for s in binding.get("subjects", ()) if _is_subject(user, s, namespace)), None):
                role = self.role_of(binding)
                yield Grant(binding, subject, None if role is None else role.get("rules") or [])


def _is_subject(user: User, subject: Object, binding_namespace: str) -> bool:
    if subject["kind"] == "ServiceAccount":
        namespace = subject.get("namespace", binding_namespace)
        return user.name == f"{users.SERVICE_ACCOUNT_PREFIX}{namespace}:{subject['name']}"
    return subject["name"] in (user.groups if subject["kind"] == "Group" else (user.name,))


def _describe(grant: Grant) -> str:
    binding, subject, _ = grant
    namespace, role = meta.namespace(binding), binding["roleRef"]
    name = f"{meta.name(binding)}/{namespace}" if namespace else meta.name(binding)
    who = subject["name"]
    if subject["kind"] == "ServiceAccount":
        who += f"/{subject.get('namespace', namespace)}"
    return f"{binding['kind']} {quote(name)} of {role['kind']} {quote(role['name'])} to {subject['kind']} {quote(who)}"


class NotAuthorized(Forbidden):
    """Refused for who asks, before the request is looked at."""


def refusal(access: Access, reason: str = "") -> Forbidden:
    who = f"User {quote(access.user.name)} cannot {access.verb}"
    if access.path:
        return NotAuthorized(f"forbidden: {_with_reason(f'{who} path {quote(access.path)}', reason)}", {})
    target = "/".join(filter(None, (access.resource, access.subresource)))
    scope = f"in the namespace {quote(access.namespace)}" if access.namespace else "at the cluster scope"
    why = _with_reason(f"{who} resource {quote(target)} in API group {quote(access.group)} {scope}", reason)
    subject = ".".join(filter(None, (access.resource, access.group)))
    named = f"{subject} {quote(access.name)}" if access.name else subject
    return NotAuthorized(f"{named} is forbidden: {why}", errors.details_of(access.group, access.resource, access.name))


def _with_reason(message: str, reason: str) -> str:
    """Upstream escapes markup in what it repeats of the request."""
    return html.escape(message, quote=False) + (reason and f": {reason}")
