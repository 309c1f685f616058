"""Acting as somebody else, through the Impersonate-* headers."""

import urllib.parse
from collections.abc import Iterable

from fakecp.api import names, users
from fakecp.api.users import Access, User
from fakecp.auth.rbac import Rbac

_PREFIX = b"impersonate-"
_AUTHENTICATION = "authentication.k8s.io"


class NoUser(Exception):
    """Groups or more were asked for without a user. Upstream answers that with a 500 in plain text."""


def acting_user(caller: User, headers: Iterable[tuple[bytes, bytes]], authorizer: Rbac) -> User:
    """Header names are in lower case. The caller needs the verb `impersonate` for each part of the new identity."""
    asked: dict[str, list[str]] = {}
    for header, value in headers:
        if header.startswith(_PREFIX):
            asked.setdefault(header[len(_PREFIX) :].decode("latin-1"), []).append(value.decode(errors="replace"))
    if not asked:
        return caller
    name, uid, groups = asked.get("user", [""])[0], asked.get("uid", [""])[0], asked.get("group", [])
    extra = {urllib.parse.unquote(key[6:]): values for key, values in asked.items() if key.startswith("extra-")}
    needed = [Access(caller, "impersonate", "", "groups", name=group) for group in groups]
    for key, values in extra.items():
        needed += (Access(caller, "impersonate", _AUTHENTICATION, "userextras", "", value, key) for value in values)
    if uid:
        needed.append(Access(caller, "impersonate", _AUTHENTICATION, "uids", name=uid))
    if not name:
        if needed:
            raise NoUser(f"requested [{' '.join(map(_as_reference, needed))}] without impersonating a user")
        return caller
    if account := _account_of(name):
        authorizer.require(Access(caller, "impersonate", "", "serviceaccounts", *account))
        groups = groups or list(users.service_account(*account).groups)
    else:
        authorizer.require(Access(caller, "impersonate", "", "users", name=name))
    for access in needed:
        authorizer.require(access)
    return User(name, with_standing(name, groups), uid, extra)


def _account_of(username: str) -> tuple[str, str] | None:
    namespace, _, name = username.removeprefix(users.SERVICE_ACCOUNT_PREFIX).partition(":")
    valid = not names.dns_label(namespace) and not names.dns_subdomain(name)
    return (namespace, name) if valid and username.startswith(users.SERVICE_ACCOUNT_PREFIX) else None


def with_standing(name: str, groups: list[str]) -> tuple[str, ...]:
    """Everybody is either authenticated or not."""
    standing = users.UNAUTHENTICATED if name == users.ANONYMOUS.name else users.AUTHENTICATED
    return tuple(groups) if standing in groups or users.UNAUTHENTICATED in groups else (*groups, standing)


def _as_reference(access: Access) -> str:
    """As Go prints an ObjectReference."""
    kind = {"groups": "Group", "userextras": "UserExtra", "uids": "UID"}[access.resource]
    return f"{{{kind}  {access.name}  {access.group and f'{access.group}/v1'}  {access.subresource}}}"
