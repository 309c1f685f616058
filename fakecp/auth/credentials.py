"""The certificate authority, the serving certificate and the admin's token. They follow real time."""

from __future__ import annotations

import datetime
import ipaddress
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

VALIDITY = datetime.timedelta(days=3650)
# Clients whose clock is a little behind must accept a certificate that was made a moment ago.
BACKDATING = datetime.timedelta(days=1)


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
        key = ec.generate_private_key(ec.SECP256R1())
        unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
        flags = dict.fromkeys((*unused, "encipher_only", "decipher_only"), False)
        # Python 3.13 refuses an authority without key usage, or whose constraints are not critical.
        certificate = (
            _builder("fakecp-ca", key, key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(x509.KeyUsage(digital_signature=True, key_cert_sign=True, crl_sign=True, **flags), True)
            .sign(key, hashes.SHA256())
        )
        signing_key = _key_pem(ec.generate_private_key(ec.SECP256R1()))
        return Credentials(_certificate_pem(certificate), _key_pem(key), secrets.token_urlsafe(32), signing_key)

    def serving_pem(self, hosts: Iterable[str]) -> str:
        """A new key, followed by its certificate for these names and addresses."""
        signer = serialization.load_pem_private_key(self.authority_key.encode(), None)
        assert isinstance(signer, ec.EllipticCurvePrivateKey)
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _builder("fakecp", key, signer)
            .add_extension(x509.SubjectAlternativeName(map(_alternative_name, dict.fromkeys(hosts))), critical=False)
            .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .sign(signer, hashes.SHA256())
        )
        return _key_pem(key) + _certificate_pem(certificate)


def _builder(name: str, key: ec.EllipticCurvePrivateKey, signer: ec.EllipticCurvePrivateKey) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.timezone.utc)
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]))
        .issuer_name(x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "fakecp-ca")]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - BACKDATING)
        .not_valid_after(now + VALIDITY)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _certificate_pem(certificate: x509.Certificate) -> str:
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def _key_pem(key: ec.EllipticCurvePrivateKey) -> str:
    pkcs8 = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, pkcs8, serialization.NoEncryption()).decode()
