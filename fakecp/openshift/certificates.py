"""The authorities of the service CA and of OLM, and the serving certificates that they sign. They follow real time."""

from __future__ import annotations

import base64
import datetime
from collections.abc import Collection
from dataclasses import dataclass

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from fakecp.api.meta import Object

# A client whose clock is a little behind must accept a certificate that was made a moment ago.
BACKDATING = datetime.timedelta(hours=1)
PrivateKey = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


@dataclass(frozen=True)
class KeyPair:
    certificate: x509.Certificate
    key: PrivateKey

    @staticmethod
    def authority(name: str, days: int) -> KeyPair:
        key = ec.generate_private_key(ec.SECP256R1())
        unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
        flags = dict.fromkeys((*unused, "encipher_only", "decipher_only"), False)
        certificate = (
            _builder(name, key, key, days)
            .issuer_name(_subject(name))
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(x509.KeyUsage(digital_signature=True, key_cert_sign=True, crl_sign=True, **flags), True)
        )
        return KeyPair(certificate.sign(key, hashes.SHA256()), key)

    @staticmethod
    def of_secret(secret: Object | None) -> KeyPair | None:
        """None unless it holds a certificate and a key that can be read."""
        data = (secret or {}).get("data", {})
        try:
            certificate = x509.load_pem_x509_certificates(base64.b64decode(data["tls.crt"]))[0]
            key = serialization.load_pem_private_key(base64.b64decode(data["tls.key"]), None)
        except (KeyError, ValueError, TypeError, UnsupportedAlgorithm):
            return None
        return KeyPair(certificate, key) if isinstance(key, PrivateKey) else None

    def issue(self, hosts: Collection[str], days: int) -> KeyPair:
        key = ec.generate_private_key(ec.SECP256R1())
        certificate = (
            _builder(min(hosts), key, self.key, days)
            .issuer_name(self.certificate.subject)
            .add_extension(x509.SubjectAlternativeName(map(x509.DNSName, sorted(hosts))), critical=False)
            .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        )
        return KeyPair(certificate.sign(self.key, hashes.SHA256()), key)

    def has_issued(self, leaf: KeyPair, hosts: Collection[str]) -> bool:
        """Whether this authority signed the leaf, for exactly these hosts."""
        try:
            leaf.certificate.verify_directly_issued_by(self.certificate)
            named = leaf.certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        except (ValueError, TypeError, InvalidSignature, x509.ExtensionNotFound):
            return False
        return set(named.get_values_for_type(x509.DNSName)) == set(hosts)

    @property
    def name(self) -> str:
        return "".join(str(n.value) for n in self.certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME))

    @property
    def pem(self) -> str:
        return self.certificate.public_bytes(serialization.Encoding.PEM).decode()

    @property
    def expiry(self) -> float:
        return self.certificate.not_valid_after_utc.timestamp()

    def secret_data(self, chain: str = "") -> dict[str, str]:
        """`chain` follows the certificate."""
        traditional = serialization.PrivateFormat.TraditionalOpenSSL
        key = self.key.private_bytes(serialization.Encoding.PEM, traditional, serialization.NoEncryption())
        return {"tls.crt": encoded(self.pem + chain), "tls.key": encoded(key.decode())}


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def _subject(name: str) -> x509.Name:
    # A common name holds 64 characters. Clients go by the alternative names.
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name[:64])])


def _builder(name: str, key: PrivateKey, signer: PrivateKey, days: int) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.timezone.utc)
    return (
        x509.CertificateBuilder()
        .subject_name(_subject(name))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - BACKDATING)
        .not_valid_after(now + datetime.timedelta(days=days))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
