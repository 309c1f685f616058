"""The certificate authorities, the certificates that they sign, and the admin's token. They follow real time."""

from __future__ import annotations

import datetime
import hmac
import ipaddress
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

VALIDITY = datetime.timedelta(days=3650)
# Clients whose clock is a little behind must accept a certificate that was made a moment ago.
BACKDATING = datetime.timedelta(days=1)
FRONT_PROXY_CLIENT = "front-proxy-client"

_AUTHORITY, _FRONT_PROXY_AUTHORITY = "fakecp-ca", "fakecp-front-proxy-ca"
_Key = ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey


@dataclass(frozen=True)
class Credentials:
    """What must outlive a restart for an old kubeconfig to go on working. Keys and certificates are PEM."""

    authority: str
    authority_key: str
    admin_token: str
    signing_key: str
    """Of the service accounts' tokens."""

    @staticmethod
    def generate() -> Credentials:
        key, signing_key = _new_key(), _new_key()
        authority = _signed(_as_authority(_valid_now(_AUTHORITY, key)), _AUTHORITY, key)
        return Credentials(authority, _key_pem(key), secrets.token_urlsafe(32), _key_pem(signing_key))

    def sign(self, draft: x509.CertificateBuilder) -> str:
        """The draft has all but its issuer."""
        key = serialization.load_pem_private_key(self.authority_key.encode(), None)
        assert isinstance(key, ec.EllipticCurvePrivateKey)
        return _signed(draft, _AUTHORITY, key)

    def serving_pem(self, hosts: Iterable[str]) -> str:
        """A new key, followed by its certificate for these names and addresses."""
        key = _new_key()
        draft = (
            _valid_now("fakecp", key)
            .add_extension(x509.SubjectAlternativeName(map(_alternative_name, dict.fromkeys(hosts))), critical=False)
            .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        )
        return _key_pem(key) + self.sign(draft)

    @cached_property
    def front_proxy_authority(self) -> str:
        """Whom an aggregated server trusts to say who its caller is. It signs for no user, so none can claim that.

        Its key is derived and Ed25519 signs without chance, so it is the same at each start without being stored.
        """
        model, key = x509.load_pem_x509_certificate(self.authority.encode()), self._front_proxy_key
        validity = (model.not_valid_before_utc, model.not_valid_after_utc)
        draft = _draft(_FRONT_PROXY_AUTHORITY, key, model.serial_number, *validity)
        return _signed(_as_authority(draft), _FRONT_PROXY_AUTHORITY, key)

    def front_proxy_pem(self) -> str:
        """A new key, followed by the certificate with which the server calls an aggregated one."""
        key, usage = _new_key(), x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH])
        draft = _valid_now(FRONT_PROXY_CLIENT, key).add_extension(usage, critical=False)
        return _key_pem(key) + _signed(draft, _FRONT_PROXY_AUTHORITY, self._front_proxy_key)

    @property
    def _front_proxy_key(self) -> ed25519.Ed25519PrivateKey:
        seed = hmac.digest(self.authority_key.encode(), b"front proxy", "sha256")
        return ed25519.Ed25519PrivateKey.from_private_bytes(seed)


def _new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])


def _valid_now(name: str, key: _Key) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.timezone.utc)
    return _draft(name, key, x509.random_serial_number(), now - BACKDATING, now + VALIDITY)


def _draft(
    name: str, key: _Key, serial: int, begin: datetime.datetime, end: datetime.datetime
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(_name(name))
        .public_key(key.public_key())
        .serial_number(serial)
        .not_valid_before(begin)
        .not_valid_after(end)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _as_authority(draft: x509.CertificateBuilder) -> x509.CertificateBuilder:
    """Python 3.13 refuses an authority without key usage, or whose constraints are not critical."""
    unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
    flags = dict.fromkeys((*unused, "encipher_only", "decipher_only"), False)
    usage = x509.KeyUsage(digital_signature=True, key_cert_sign=True, crl_sign=True, **flags)
    return draft.add_extension(x509.BasicConstraints(ca=True, path_length=None), True).add_extension(usage, True)


def _signed(draft: x509.CertificateBuilder, issuer: str, key: _Key) -> str:
    certificate = (
        draft.issuer_name(_name(issuer))
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256() if isinstance(key, ec.EllipticCurvePrivateKey) else None)
    )
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _key_pem(key: ec.EllipticCurvePrivateKey) -> str:
    pkcs8 = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, pkcs8, serialization.NoEncryption()).decode()
