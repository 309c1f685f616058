"""From a client certificate or a bearer token to a user."""

import secrets
from collections.abc import Sequence

from fakecp.api import users
from fakecp.api.errors import Unauthorized
from fakecp.api.users import User
from fakecp.auth import client_certificates
from fakecp.auth.account_tokens import AccountTokens, InvalidToken
from fakecp.sdk.extension import TokenSource


class Authenticator:
    def __init__(self, admin_token: str, accounts: AccountTokens) -> None:
        self._admin_token = admin_token.encode()
        self.accounts = accounts
        self.sources: list[TokenSource] = [self._admin]
        """Of tokens that are good for the API server alone. The first that knows the token decides."""

    def user_of(self, authorization: str, certificate: bytes | None) -> User:
        """Takes the Authorization header and the client's certificate, which goes first. Neither is anonymous."""
        is_refused = False
        try:
            if certificate and (user := client_certificates.user_of(certificate)):
                return user
        except client_certificates.InvalidCertificate:
            is_refused = True
        scheme, token, *_ = *authorization.strip().split(" "), ""
        if scheme.lower() != "bearer" or not token:
            if is_refused:
                raise Unauthorized("Unauthorized")
            return users.ANONYMOUS
        try:
            return self.review(token, self.accounts.api_audiences)[0]
        except InvalidToken:
            raise Unauthorized("Unauthorized") from None

    def review(self, token: str, audiences: Sequence[str]) -> tuple[User, list[str]]:
        """The token's user and those of the audiences that it is for. Raises InvalidToken."""
        if shared := [audience for audience in self.accounts.api_audiences if audience in audiences]:
            for source in self.sources:
                if user := source(token):
                    return user, shared
        try:
            found = self.accounts.review(token, audiences)
        except InvalidToken as error:
            raise InvalidToken(f"[invalid bearer token, {error}]") from None
        if found is None:
            raise InvalidToken("invalid bearer token")
        return found

    def _admin(self, token: str) -> User | None:
        return users.ADMIN if secrets.compare_digest(token.encode(), self._admin_token) else None
