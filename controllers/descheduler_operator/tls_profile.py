"""What the cluster's TLS security profile means for the operand's flags."""

from fakecp.api import meta
from fakecp.api.meta import Object

_MODERN = {name: name for name in ("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256")}


def _ephemeral(*ciphers: tuple[str, str]) -> dict[str, str]:
    return {
        f"ECDHE-{key}-{short}": f"TLS_ECDHE_{key}_WITH_{long}" for short, long in ciphers for key in ("ECDSA", "RSA")
    }


_INTERMEDIATE = _MODERN | _ephemeral(
    ("AES128-GCM-SHA256", "AES_128_GCM_SHA256"),
    ("AES256-GCM-SHA384", "AES_256_GCM_SHA384"),
    ("CHACHA20-POLY1305", "CHACHA20_POLY1305_SHA256"),
)
IANA_NAMES = {
    **_INTERMEDIATE,
    **_ephemeral(
        ("AES128-SHA256", "AES_128_CBC_SHA256"), ("AES128-SHA", "AES_128_CBC_SHA"), ("AES256-SHA", "AES_256_CBC_SHA")
    ),
    "AES128-GCM-SHA256": "TLS_RSA_WITH_AES_128_GCM_SHA256",
    "AES256-GCM-SHA384": "TLS_RSA_WITH_AES_256_GCM_SHA384",
    "AES128-SHA256": "TLS_RSA_WITH_AES_128_CBC_SHA256",
    "AES128-SHA": "TLS_RSA_WITH_AES_128_CBC_SHA",
    "AES256-SHA": "TLS_RSA_WITH_AES_256_CBC_SHA",
    "DES-CBC3-SHA": "TLS_RSA_WITH_3DES_EDE_CBC_SHA",
}
"""By OpenSSL's name, of the ciphers that Go has."""

PROFILES = {
    "Old": (IANA_NAMES, "VersionTLS10"),
    "Intermediate": (_INTERMEDIATE, "VersionTLS12"),
    "Modern": (_MODERN, "VersionTLS13"),
}


def serving_info(api_server: Object | None) -> Object:
    profile = meta.dig(api_server, "spec", "tlsSecurityProfile") or {}
    ciphers, version = PROFILES.get(profile.get("type", ""), PROFILES["Intermediate"])
    if profile.get("type") == "Custom" and (custom := profile.get("custom")):
        ciphers = {name: IANA_NAMES[name] for name in custom.get("ciphers") or () if name in IANA_NAMES}
        version = custom.get("minTLSVersion", "")
    return {"cipherSuites": list(ciphers.values()), "minTLSVersion": version}
