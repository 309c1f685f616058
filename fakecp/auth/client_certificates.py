"""The user whom a client certificate names. The TLS handshake has checked who signed it."""

import functools
import hashlib
import time

from cryptography import x509

from fakecp.api import users
from fakecp.api.users import User
from fakecp.auth import impersonation

UID = x509.ObjectIdentifier("1.3.6.1.4.1.57683.2")


class InvalidCertificate(Exception):
    pass


def user_of(der: bytes) -> User | None:
    """None for a certificate without a common name."""
    user, expiry = _read(der)
    # A connection may outlast the certificate that opened it.
    if time.time() > expiry:
        raise InvalidCertificate
    return user


@functools.lru_cache(maxsize=256)
def _read(der: bytes) -> tuple[User | None, float]:
    try:
        certificate = x509.load_der_x509_certificate(der)
        names, groups, uids = (
            [str(each.value) for each in certificate.subject.get_attributes_for_oid(oid)]
            for oid in (x509.NameOID.COMMON_NAME, x509.NameOID.ORGANIZATION_NAME, UID)
        )
    except (ValueError, x509.InvalidVersion):
        raise InvalidCertificate from None
    expiry = certificate.not_valid_after_utc.timestamp()
    if not (name := "".join(names[-1:])):
        return None, expiry
    if len(uids) > 1 or "" in uids:
        raise InvalidCertificate
    extra = {"authentication.kubernetes.io/credential-id": [f"X509SHA256={hashlib.sha256(der).hexdigest()}"]}
    standing = tuple(groups) if name == users.ANONYMOUS.name else impersonation.with_standing(name, groups)
    return User(name, standing, "".join(uids), extra), expiry
