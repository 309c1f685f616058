"""Tokens of service accounts. They expire in real time, so that moving the clock does not lock an operator out."""

import functools
import time
import uuid
from collections.abc import Mapping, Sequence

from fakecp.api import meta, users
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NODES, PODS, SECRETS, SERVICE_ACCOUNTS, Resource
from fakecp.api.users import User
from fakecp.auth import jwt
from fakecp.auth.flags import AuthFlags
from fakecp.gocompat import times
from fakecp.sdk.clock import Clock
from fakecp.sdk.protocols import Reader

LEEWAY_SECONDS = 60
"""How long a token outlasts its expiry, and the deletion time of what it is bound to."""

_PRIVATE = "kubernetes.io"
_EXTRA = "authentication.kubernetes.io"


class InvalidToken(Exception):
    """Its text is the error of a TokenReview."""


class AccountTokens:
    def __init__(self, key_pem: str, reader: Reader, clock: Clock, flags: AuthFlags) -> None:
        self.signer = jwt.Signer(flags.signing_key or key_pem)
        self.issuers, self.api_audiences = flags.issuers, flags.audiences or flags.issuers
        self._reader, self._clock = reader, clock
        self._verified = functools.lru_cache(maxsize=1024)(self._verify)

    def issue(
        self, account: Object, audiences: Sequence[str], seconds: int, bound: Mapping[str, Object], warn_after: int = 0
    ) -> str:
        """`bound` holds a `pod`, a `secret` or a `node`; or a pod and its node.

        `warn_after` is the lifetime that was asked for, if the token gets a longer one.
        """
        now, namespace = int(time.time()), meta.namespace(account)
        references = {
            role: {name: obj["metadata"][name] for name in ("name", "uid") if name in obj["metadata"]}
            for role, obj in {"serviceaccount": account, **bound}.items()
        }
        return self.signer.sign(
            {
                "iss": self.issuers[0],
                "sub": users.service_account(namespace, meta.name(account)).name,
                "aud": list(audiences),
                "iat": now,
                "nbf": now,
                "exp": now + seconds,
                "jti": str(uuid.uuid4()),
                _PRIVATE: {"namespace": namespace, **references}
                | ({"warnafter": now + warn_after} if warn_after else {}),
            }
        )

    def review(self, token: str, audiences: Sequence[str]) -> tuple[User, list[str]] | None:
        """The token's user and those of the audiences that it is for. None for a token of another issuer."""
        verified = self._verified(token)
        if verified is None:
            return None
        claims, user = verified
        shared = [audience for audience in audiences if audience in claims["aud"]]
        if not shared:
            given, wanted = users.quoted(claims["aud"]), users.quoted(audiences)
            raise InvalidToken(f"token audiences {given} is invalid for the target audiences {wanted}")
        if time.time() > claims["exp"] + LEEWAY_SECONDS:
            raise InvalidToken("service account token has expired")
        self._check_objects(claims[_PRIVATE])
        return user, shared

    def _verify(self, token: str) -> tuple[Object, User] | None:
        claims = jwt.unverified_claims(token)
        if claims is None or claims.get("iss") not in self.issuers:
            return None
        if not self.signer.has_signed(token):
            raise InvalidToken("square/go-jose: error in cryptographic primitive")
        private = claims[_PRIVATE]
        extra = {f"{_EXTRA}/credential-id": [f"JTI={claims['jti']}"]}
        for role in ("node", "pod"):
            extra |= {f"{_EXTRA}/{role}-{name}": [value] for name, value in private.get(role, {}).items()}
        named = users.service_account(private["namespace"], private["serviceaccount"]["name"])
        return claims, User(named.name, named.groups, private["serviceaccount"]["uid"], extra)

    def _check_objects(self, private: Object) -> None:
        namespace = private["namespace"]
        self._check(SERVICE_ACCOUNTS, namespace, private["serviceaccount"])
        # The node of a pod is only there for information.
        for role, resource in (("secret", SECRETS), ("pod", PODS), ("node", NODES)):
            if role in private:
                self._check(resource, namespace if resource.namespaced else "", private[role])
                break

    def _check(self, resource: Resource, namespace: str, reference: Object) -> None:
        key, is_account = ObjectKey(namespace, reference["name"]), resource is SERVICE_ACCOUNTS
        found = self._reader.find(resource, key)
        if found is None and is_account:
            raise InvalidToken(f'serviceaccounts "{key.name}" not found')
        if found is not None and meta.uid(found) != reference["uid"]:
            noun = "service account" if is_account else resource.kind.lower()
            claim = "claim" if is_account else f"service account {noun} ref claim"
            raise InvalidToken(f"{noun} UID ({meta.uid(found)}) does not match {claim} ({reference['uid']})")
        if found is None or self._is_long_deleted(found):
            raise InvalidToken(
                f"service account {key} has been deleted"
                if is_account
                else "service account token has been invalidated"
            )

    def _is_long_deleted(self, obj: Object) -> bool:
        deleted = obj["metadata"].get("deletionTimestamp")
        return deleted is not None and times.parse_timestamp(deleted) < self._clock.now() - LEEWAY_SECONDS
