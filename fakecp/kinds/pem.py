"""What is wrong with certificates, keys and requests in PEM form, in Go's words. Slow to import."""

import base64
import binascii
import re

from cryptography import exceptions, x509
from cryptography.hazmat.primitives import serialization

_BLOCK = re.compile(rb"^-----BEGIN ([^\r\n]*?)-----\s*$([A-Za-z0-9+/=\s]*)^-----END \1-----", re.MULTILINE)


def blocks(text: bytes) -> list[tuple[str, bytes]]:
    found = []
    for label, body in _BLOCK.findall(text):
        try:
            found.append((label.decode(errors="replace"), base64.b64decode(body)))
        except binascii.Error:
            continue
    return found


def key_pair_problem(certificate: bytes, key: bytes) -> str:
    chosen = []
    for text, suffix, what in ((certificate, "CERTIFICATE", "certificate"), (key, "PRIVATE KEY", "key")):
        found = blocks(text)
        if not found:
            return f"tls: failed to find any PEM data in {what} input"
        if not (matching := [body for label, body in found if label.endswith(suffix)]):
            return _wrong_blocks(what, [label for label, _ in found])
        chosen.append(matching[0])
    try:
        public = x509.load_der_x509_certificate(chosen[0]).public_key()
    except (ValueError, x509.InvalidVersion, exceptions.UnsupportedAlgorithm):
        return "x509: malformed certificate"
    try:
        private = serialization.load_der_private_key(chosen[1], None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, exceptions.UnsupportedAlgorithm):
        return "tls: failed to parse private key"
    if type(private.public_key()) is not type(public):
        return "tls: private key type does not match public key type"
    return "" if private.public_key() == public else "tls: private key does not match public key"


def _wrong_blocks(what: str, labels: list[str]) -> str:
    skipped = f"after skipping PEM blocks of the following types: [{' '.join(labels)}]"
    if what == "key":
        if labels == ["CERTIFICATE"]:
            return "tls: found a certificate rather than a key in the PEM for the private key"
        return f'tls: failed to find PEM block with type ending in "PRIVATE KEY" in key input {skipped}'
    if len(labels) == 1 and labels[0].endswith("PRIVATE KEY"):
        return (
            "tls: failed to find certificate PEM data in certificate input, but did find a private key; "
            "PEM inputs may have been switched"
        )
    return f'tls: failed to find "CERTIFICATE" PEM block in certificate input {skipped}'


def request_problem(text: bytes) -> str:
    found = blocks(text)
    if not found or found[0][0] != "CERTIFICATE REQUEST":
        return "PEM block type must be CERTIFICATE REQUEST"
    try:
        return "" if x509.load_der_x509_csr(found[0][1]).is_signature_valid else "x509: invalid signature"
    except (ValueError, x509.InvalidVersion, exceptions.UnsupportedAlgorithm):
        return "asn1: syntax error: malformed certificate request"


def chain_problem(text: bytes) -> str:
    found = blocks(text)
    for label, body in found:
        if label != "CERTIFICATE":
            return f'only CERTIFICATE PEM blocks are allowed, found "{label}"'
        try:
            x509.load_der_x509_certificate(body)
        except (ValueError, x509.InvalidVersion):
            return "x509: malformed certificate"
    return "" if found else "must contain at least one CERTIFICATE PEM block"
