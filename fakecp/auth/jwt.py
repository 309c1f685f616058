"""JSON Web Tokens, signed with ES256. PyJWT is imported on first use, because most clusters never sign one."""

import base64
import hashlib
from functools import cached_property

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from fakecp.api.meta import Object

ALGORITHM = "ES256"


class Signer:
    def __init__(self, key_pem: str) -> None:
        self._key_pem = key_pem

    @cached_property
    def _key(self) -> ec.EllipticCurvePrivateKey:
        key = serialization.load_pem_private_key(self._key_pem.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        return key

    @cached_property
    def public_jwk(self) -> Object:
        from jwt.algorithms import ECAlgorithm

        public = self._key.public_key()
        der = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        key_id = base64.urlsafe_b64encode(hashlib.sha256(der).digest()).decode().rstrip("=")
        return {"use": "sig", "kid": key_id, "alg": ALGORITHM, **ECAlgorithm.to_jwk(public, as_dict=True)}

    def sign(self, claims: Object) -> str:
        import jwt

        header = {"kid": self.public_jwk["kid"], "typ": None}
        return jwt.encode(dict(sorted(claims.items())), self._key, ALGORITHM, header)

    def has_signed(self, token: str) -> bool:
        import jwt

        try:
            jwt.PyJWS().decode(token, self._key.public_key(), [ALGORITHM])
        except jwt.InvalidTokenError:
            return False
        return True


def unverified_claims(token: str) -> Object | None:
    """None for text that is no JWT."""
    import jwt

    try:
        return jwt.decode(token, options={"verify_signature": False})
    except (jwt.InvalidTokenError, UnicodeError):
        return None
