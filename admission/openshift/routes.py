"""What the plugins for Routes share."""

from typing import Any

from fakecp.api import field
from fakecp.api.field import FieldError
from fakecp.api.meta import Object

_REDACTED = {
    "certificate": "certificate",
    "key": "key",
    "caCertificate": "ca certificate",
    "destinationCACertificate": "destination ca certificate",
}


def certificates(spec: Object) -> dict[str, Any]:
    """The certificate fields that are set. This runs before the schema has checked any type."""
    tls = spec["tls"] if isinstance(spec.get("tls"), dict) else {}
    external = tls.get("externalCertificate")
    given = {name: tls.get(name) for name in _REDACTED}
    given["externalCertificate"] = external.get("name") if isinstance(external, dict) else None
    return {name: value for name, value in given.items() if value}


def certificate_error(name: str, spec: Object, detail: str) -> FieldError:
    """Never echoes a key or a certificate."""
    shown = f"redacted {_REDACTED[name]} data" if name in _REDACTED else certificates(spec).get(name, "")
    return field.invalid(f"spec.tls.{name}", shown, detail)
