"""Who makes a request, and what they ask to do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from fakecp.api.field import quote
from fakecp.api.meta import Object

MASTERS = "system:masters"
AUTHENTICATED = "system:authenticated"
UNAUTHENTICATED = "system:unauthenticated"
SERVICE_ACCOUNT_PREFIX = "system:serviceaccount:"


@dataclass(frozen=True, slots=True)
class User:
    name: str
    groups: tuple[str, ...] = (AUTHENTICATED,)
    uid: str = ""
    extra: Mapping[str, Sequence[str]] = field(default_factory=dict, compare=False)


def service_account(namespace: str, name: str) -> User:
    groups = ("system:serviceaccounts", f"system:serviceaccounts:{namespace}", AUTHENTICATED)
    return User(f"{SERVICE_ACCOUNT_PREFIX}{namespace}:{name}", groups)


def user_info(user: User) -> Object:
    """As reviews and webhooks show a user."""
    extra = {key: list(values) for key, values in sorted(user.extra.items())}
    info = {"username": user.name, "uid": user.uid, "groups": list(user.groups), "extra": extra}
    return {name: value for name, value in info.items() if value}


def quoted(names: Sequence[str]) -> str:
    """Groups, audiences or verbs as Go's %q prints them."""
    return f"[{' '.join(map(quote, names))}]"


ADMIN = User("admin", (MASTERS, AUTHENTICATED), uid="admin")
API_SERVER = User("system:apiserver", (MASTERS, AUTHENTICATED))
ANONYMOUS = User("system:anonymous", (UNAUTHENTICATED,))


@dataclass(slots=True)
class Access:
    """What an authorizer judges. `path` is set, and `resource` empty, for a URL that is no resource."""

    user: User
    verb: str
    group: str = ""
    resource: str = ""
    namespace: str = ""
    name: str = ""
    subresource: str = ""
    path: str = ""


class Authorizer(Protocol):
    def allows(self, access: Access) -> bool: ...
