"""JSON Web Tokens, signed with ECDSA or RSA. PyJWT is imported on first use: most clusters never sign one."""

import base64
import hashlib
from functools import cached_property

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from fakecp.api.meta import Object

_BY_CURVE = {"secp256r1": "ES256", "secp384r1": "ES384", "secp521r1": "ES512"}


class Signer:
    def __init__(self, key_pem: str) -> None:
        self._key_pem = key_pem

    @cached_property
    def _key(self) -> ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey:
        key = serialization.load_pem_private_key(self._key_pem.encode(), None, unsafe_skip_rsa_key_validation=True)
        if isinstance(key, ec.EllipticCurvePrivateKey) and key.curve.name in _BY_CURVE:
            return key
        if isinstance(key, rsa.RSAPrivateKey):
            return key
        raise ValueError("the key is neither RSA nor ECDSA on P-256, P-384 or P-521")

    def public_key(self) -> ec.EllipticCurvePublicKey | rsa.RSAPublicKey:
        return self._key.public_key()

    @property
    def algorithm(self) -> str:
        return "RS256" if isinstance(self._key, rsa.RSAPrivateKey) else _BY_CURVE[self._key.curve.name]

    @cached_property
    def public_jwk(self) -> Object:
        import jwt

        public = self._key.public_key()
        der = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        key_id = base64.urlsafe_b64encode(hashlib.sha256(der).digest()).decode().rstrip("=")
        numbers = jwt.get_algorithm_by_name(self.algorithm).to_jwk(public, as_dict=True)
        numbers.pop("key_ops", None)
        return {"use": "sig", "kid": key_id, "alg": self.algorithm, **numbers}

    def sign(self, claims: Object) -> str:
        import jwt

        header = {"kid": self.public_jwk["kid"], "typ": None}
        return jwt.encode(dict(sorted(claims.items())), self._key, self.algorithm, header)

    def has_signed(self, token: str) -> bool:
        import jwt

        try:
            jwt.PyJWS().decode(token, self._key.public_key(), [self.algorithm])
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
