"""JSON Web Tokens, signed with ES256."""

import base64
import hashlib
from functools import cached_property

import orjson
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from fakecp.api.meta import Object

ALGORITHM = "ES256"
_NUMBER_BYTES = 32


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
        public = self._key.public_key()
        der = public.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        point = public.public_numbers()
        named = {"use": "sig", "kty": "EC", "kid": _encode(hashlib.sha256(der).digest())}
        return named | {
            "crv": "P-256",
            "alg": ALGORITHM,
            "x": _encode(_packed(point.x)),
            "y": _encode(_packed(point.y)),
        }

    def sign(self, claims: Object) -> str:
        header = {"alg": ALGORITHM, "kid": self.public_jwk["kid"]}
        signed = ".".join(_encode(orjson.dumps(part, option=orjson.OPT_SORT_KEYS)) for part in (header, claims))
        r, s = utils.decode_dss_signature(self._key.sign(signed.encode(), ec.ECDSA(hashes.SHA256())))
        return f"{signed}.{_encode(_packed(r) + _packed(s))}"

    def has_signed(self, token: str) -> bool:
        signed, _, signature = token.rpartition(".")
        try:
            raw = _decode(signature)
            r, s = (int.from_bytes(half, "big") for half in (raw[:_NUMBER_BYTES], raw[_NUMBER_BYTES:]))
            self._key.public_key().verify(utils.encode_dss_signature(r, s), signed.encode(), ec.ECDSA(hashes.SHA256()))
        except (InvalidSignature, ValueError):
            return False
        return True


def unverified_claims(token: str) -> Object | None:
    """None for text that is no JWT."""
    try:
        _, payload, _ = token.split(".")
        claims = orjson.loads(_decode(payload))
    except ValueError:
        return None
    return claims if isinstance(claims, dict) else None


def _packed(number: int) -> bytes:
    return number.to_bytes(_NUMBER_BYTES, "big")


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text: str) -> bytes:
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars=b"-_", validate=True)
