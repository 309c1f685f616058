"""Role-based access control."""

from collections.abc import Iterator

from fakecp.api import errors, meta, users
from fakecp.api.errors import Forbidden
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.protocols import Reader
from fakecp.api.resources import CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, ROLE_BINDINGS, ROLES
from fakecp.api.users import Access, User


class Rbac:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._rules: dict[tuple[User, str], list[Object]] = {}
        self.generation = 0
        """Moves whenever a role or a binding changes, so that a remembered decision can be dropped."""
        for resource in (ROLES, ROLE_BINDINGS, CLUSTER_ROLES, CLUSTER_ROLE_BINDINGS):
            reader.watch(resource, self._forget)

    def allows(self, access: Access) -> bool:
        if users.MASTERS in access.user.groups:
            return True
        return any(_rule_allows(rule, access) for rule in self.rules_of(access.user, access.namespace))

    def require(self, access: Access) -> None:
        if not self.allows(access):
            raise refusal(access)

    def rules_of(self, user: User, namespace: str) -> list[Object]:
        if (user, namespace) not in self._rules:
            self._rules[user, namespace] = list(self._find_rules(user, namespace))
        return self._rules[user, namespace]

    def _forget(self, old: Object | None, new: Object | None) -> None:
        self.generation += 1
        self._rules.clear()

    def _find_rules(self, user: User, namespace: str) -> Iterator[Object]:
        if namespace:
            yield from self.rules_of(user, "")
        for binding in self._reader.list(ROLE_BINDINGS if namespace else CLUSTER_ROLE_BINDINGS, namespace):
            if any(_is_subject(user, subject, meta.namespace(binding)) for subject in binding.get("subjects", ())):
                reference = binding["roleRef"]
                resource, home = (ROLES, namespace) if reference["kind"] == "Role" else (CLUSTER_ROLES, "")
                role = self._reader.find(resource, ObjectKey(home, reference["name"]))
                yield from (role or {}).get("rules") or ()


def _is_subject(user: User, subject: Object, binding_namespace: str) -> bool:
    if subject["kind"] == "ServiceAccount":
        namespace = subject.get("namespace", binding_namespace)
        return user.name == f"{users.SERVICE_ACCOUNT_PREFIX}{namespace}:{subject['name']}"
    return subject["name"] in (user.groups if subject["kind"] == "Group" else (user.name,))


def _covers(listed: list[str] | None, *wanted: str) -> bool:
    return listed is not None and ("*" in listed or any(value in listed for value in wanted))


def _rule_allows(rule: Object, access: Access) -> bool:
    if not _covers(rule["verbs"], access.verb):
        return False
    if not access.resource:
        urls = rule.get("nonResourceURLs", ())
        return any(
            url == access.path or (url.endswith("*") and access.path.startswith(url.rstrip("*"))) for url in urls
        )
    subresource = access.subresource
    targets = (f"{access.resource}/{subresource}", f"*/{subresource}") if subresource else (access.resource,)
    return (
        _covers(rule.get("resources"), *targets)
        and _covers(rule.get("apiGroups"), access.group)
        and access.name in rule.get("resourceNames", (access.name,))
    )


def refusal(access: Access) -> Forbidden:
    who = f"User {quote(access.user.name)} cannot {access.verb}"
    if not access.resource:
        return Forbidden(f"forbidden: {who} path {quote(access.path)}", {})
    target = "/".join(filter(None, (access.resource, access.subresource)))
    scope = f"in the namespace {quote(access.namespace)}" if access.namespace else "at the cluster scope"
    subject = ".".join(filter(None, (access.resource, access.group))) + (
        f" {quote(access.name)}" if access.name else ""
    )
    return Forbidden(
        f"{subject} is forbidden: {who} resource {quote(target)} in API group {quote(access.group)} {scope}",
        errors.details_of(access.group, access.resource, access.name),
    )
