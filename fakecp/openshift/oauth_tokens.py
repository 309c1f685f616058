"""OpenShift's OAuth access tokens. They expire on the cluster's clock, so that a test can let them run out."""

import base64
import contextlib
import hashlib

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import GROUPS, OAUTH_ACCESS_TOKENS, OAUTH_CONFIGS, USERS
from fakecp.api.users import User
from fakecp.gocompat import times
from fakecp.openshift import TOKEN_PREFIX
from fakecp.sdk.clock import Clock
from fakecp.sdk.protocols import Reader


def object_name(token: str) -> str:
    """Only a hash is stored, so reading the objects gives nobody a token."""
    digest = hashlib.sha256(token.removeprefix(TOKEN_PREFIX).encode()).digest()
    return TOKEN_PREFIX + base64.urlsafe_b64encode(digest).decode().rstrip("=")


class OAuthTokens:
    def __init__(self, reader: Reader, clock: Clock) -> None:
        self._reader, self._clock = reader, clock
        self._started = clock.now()
        self._last_used: dict[str, float] = {}

    def __call__(self, token: str) -> User | None:
        found = token.startswith(TOKEN_PREFIX) and self._reader.find(
            OAUTH_ACCESS_TOKENS, ObjectKey("", object_name(token))
        )
        if not found or self._has_run_out(found):
            return None
        owner = self._reader.find(USERS, ObjectKey("", found["userName"]))
        if owner is None or meta.uid(owner) != found["userUID"]:
            return None
        self._last_used[meta.uid(found)] = self._clock.now()
        member_of = [
            meta.name(group) for group in self._reader.list(GROUPS) if meta.name(owner) in (group["users"] or ())
        ]
        groups = (*member_of, *(owner.get("groups") or ()), "system:authenticated:oauth", users.AUTHENTICATED)
        return User(
            meta.name(owner), groups, meta.uid(owner), {"scopes.authorization.openshift.io": found.get("scopes", [])}
        )

    def _has_run_out(self, token: Object) -> bool:
        now, created = self._clock.now(), times.parse_timestamp(token["metadata"]["creationTimestamp"])
        idle = now - self._last_used.get(meta.uid(token), max(created, self._started))
        patience = token.get("inactivityTimeoutSeconds") or self._configured_patience()
        return 0 < token.get("expiresIn", 0) < now - created or 0 < patience < idle

    def _configured_patience(self) -> float:
        config = self._reader.find(OAUTH_CONFIGS, ObjectKey("", "cluster"))
        with contextlib.suppress(ValueError):
            return times.parse_duration(meta.dig(config, "spec", "tokenConfig", "accessTokenInactivityTimeout") or "0")
        return 0
