"""From a bearer token to a user."""

import secrets
from collections.abc import Callable

from fakecp.api import users
from fakecp.api.errors import Unauthorized
from fakecp.api.users import User

TokenSource = Callable[[str], User | None]


class Authenticator:
    def __init__(self, admin_token: str) -> None:
        self._admin_token = admin_token.encode()
        self.sources: list[TokenSource] = [self._admin]
        """Asked in order; the first that knows the token decides."""

    def user_of(self, authorization: str) -> User:
        """Takes the Authorization header. Without a bearer token the caller is anonymous."""
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token:
            return users.ANONYMOUS
        for source in self.sources:
            if user := source(token):
                return user
        raise Unauthorized("Unauthorized")

    def _admin(self, token: str) -> User | None:
        return users.ADMIN if secrets.compare_digest(token.encode(), self._admin_token) else None
