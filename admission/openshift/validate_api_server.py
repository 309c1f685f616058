from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import INFRASTRUCTURES
from fakecp.sdk.admission import AdmissionRequest

PROFILE = "spec.tlsSecurityProfile"
MEMBERS = {"Old": "old", "Intermediate": "intermediate", "Modern": "modern", "Custom": "custom"}
VERSIONS = ("VersionTLS10", "VersionTLS11", "VersionTLS12", "VersionTLS13")
HTTP2_CIPHERS = ("ECDHE-RSA-AES128-GCM-SHA256", "ECDHE-ECDSA-AES128-GCM-SHA256")
_SUITES = ("AES128-GCM-SHA256", "AES256-GCM-SHA384", "AES128-SHA256", "AES128-SHA", "AES256-SHA")
CIPHERS = {
    *_SUITES,
    *(f"ECDHE-{key}-{suite}" for key in ("ECDSA", "RSA") for suite in (*_SUITES, "CHACHA20-POLY1305")),
    *("DES-CBC3-SHA", "ECDHE-RSA-DES-CBC3-SHA"),
    *("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"),
}


class ValidateAPIServer(Validator):
    rule = on_writes("apiservers.config.openshift.io")

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        for index, origin in enumerate(spec.get("additionalCORSAllowedOrigins", ())):
            if problem := _pattern_problem(origin):
                path = f"spec.additionalCORSAllowedOrigins[{index}]"
                yield field.invalid(path, origin, f"not a valid regular expression: {problem}")
        yield from self._check_profile(spec.get("tlsSecurityProfile", {}))
        yield from self._check_certificates(meta.dig(spec, "servingCerts", "namedCertificates") or [])

    def _check_profile(self, profile: Object) -> Errors:
        kind, current = profile.get("type", ""), self.context.openshift_rules == "current"
        offered = [name for name in MEMBERS if current or name != "Modern"]
        if not kind:
            if any(profile.get(member) is not None for member in MEMBERS.values()):
                yield field.required(f"{PROFILE}.type", "one of the profiles is set but 'type' field is empty")
        elif kind not in MEMBERS:
            yield field.invalid(f"{PROFILE}.type", kind, f"unknown type, valid values are: [{' '.join(offered)}]")
        elif kind not in offered:
            yield field.not_supported(f"{PROFILE}.type", kind, offered)
        elif profile.get(MEMBERS[kind]) is None:
            yield field.required(
                f"{PROFILE}.{MEMBERS[kind]}", f"type set to {kind}, but the corresponding field is unset"
            )
        elif kind == "Custom":
            yield from _check_custom(profile["custom"], VERSIONS if current else VERSIONS[:-1])

    def _check_certificates(self, certificates: list[Object]) -> Errors:
        internal = meta.dig(self.context.client.find(INFRASTRUCTURES, SINGLETON), "status", "apiServerInternalURI")
        for index, certificate in enumerate(certificates if internal else ()):
            for position, name in enumerate(certificate.get("names", ())):
                if name == internal or (name.endswith(".*") and internal.startswith(name.removesuffix(".*"))):
                    detail = f"may not match internal loadbalancer: {field.quote(internal)}"
                    yield field.invalid(f"spec.servingCerts[{index}].names[{position}]", name, detail)


def _check_custom(custom: Object, offered: tuple[str, ...]) -> Errors:
    ciphers, version = custom.get("ciphers", []), custom.get("minTLSVersion", "")
    # The suites of TLS 1.3 cannot be chosen, so where that is on offer it needs none.
    if CIPHERS.isdisjoint(ciphers) and (ciphers or version != VERSIONS[-1] or version not in offered):
        yield field.invalid(f"{PROFILE}.custom.ciphers", ciphers, "no supported cipher suite found")
    if version != VERSIONS[-1] and not any(cipher in ciphers for cipher in HTTP2_CIPHERS):
        missing = "http2: TLSConfig.CipherSuites is missing an HTTP/2-required AES_128_GCM_SHA256 cipher"
        detail = f"{missing} (need at least one of {' or '.join(HTTP2_CIPHERS)})"
        yield field.invalid(f"{PROFILE}.custom.ciphers", ciphers, detail)
    if version and version not in VERSIONS:
        yield field.invalid(f"{PROFILE}.custom.minTLSVersion", version, f"unknown tls version {field.quote(version)}")
    elif version and version not in offered:
        yield field.not_supported(f"{PROFILE}.custom.minTLSVersion", version, offered)


def _pattern_problem(pattern: str) -> str | None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except re2.error as error:
        what, _, where = error.args[0].decode().partition(": ")
        return f"error parsing regexp: {what.replace('missing ', 'missing closing ')}: `{where}`"
    return None
