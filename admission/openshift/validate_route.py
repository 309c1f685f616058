from fakecp.admission.openshift import routes
from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.sdk.admission import AdmissionRequest

ALLOW_ANY_HOST = "route.openshift.io/allow-non-dns-compliant-host"
TERMINATIONS = ("edge", "passthrough", "reencrypt")


class ValidateRoute(Validator):
    rule = on_writes("routes.route.openshift.io")
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        yield from _check_host(spec, old, lenient=meta.annotations(request.object).get(ALLOW_ANY_HOST) == "true")
        if subdomain := spec.get("subdomain"):
            too_long = ["must be no more than 253 characters"] if len(subdomain) > 253 else []
            yield from field.each_invalid("spec.subdomain", subdomain, too_long)
            yield from _check_labels("spec.subdomain", subdomain)
        yield from _check_wildcard(spec, old)
        yield from _check_path(spec, old)
        yield from _check_backend("spec.to", spec.get("to", {}))
        alternates = spec.get("alternateBackends", ())
        if len(alternates) > 3:
            yield field.required("spec.alternateBackends", "cannot specify more than 3 alternate backends")
        for index, backend in enumerate(alternates):
            yield from _check_backend(f"spec.alternateBackends[{index}]", backend)
        if "port" in spec and not spec["port"].get("targetPort"):
            yield field.required("spec.port.targetPort")
        if "tls" in spec:
            yield from _check_tls(spec)


def _check_labels(path: str, host: str) -> Errors:
    for label in host.split("."):
        yield from field.each_invalid(path, host, names.dns_label(label))


def _check_host(spec: Object, old: Object | None, *, lenient: bool) -> Errors:
    host, before = spec.get("host", ""), (old or {}).get("host", "")
    if host and names.dns_subdomain(host):
        yield field.invalid("spec.host", host, "host must conform to DNS 952 subdomain conventions")
    grandfathered = before and (host == before or any(_check_labels("", before)))
    if host and not lenient and not grandfathered:
        yield from _check_labels("spec.host", host)


def _check_wildcard(spec: Object, old: Object | None) -> Errors:
    policy = spec.get("wildcardPolicy") or "None"
    if policy not in ("None", "Subdomain"):
        yield field.not_supported("spec.wildcardPolicy", policy, ["None", "Subdomain"])
    elif policy == "Subdomain" and not spec.get("host"):
        yield field.invalid("spec.wildcardPolicy", policy, "host name not specified for wildcard policy")
    if old is not None:
        yield from field.immutable("spec.wildcardPolicy", policy, old.get("wildcardPolicy") or "None")


def _check_path(spec: Object, old: Object | None) -> Errors:
    path = spec.get("path", "")
    if path and not path.startswith("/"):
        yield field.invalid("spec.path", path, "path must begin with /")
    if path and meta.dig(spec, "tls", "termination") == "passthrough":
        yield field.invalid("spec.path", path, "passthrough termination does not support paths")
    if path != (old or {}).get("path") and ("#" in path or " " in path):
        yield field.invalid("spec.path", path, "cannot contain # or spaces")


def _check_backend(path: str, backend: Object) -> Errors:
    if not backend.get("name"):
        yield field.required(f"{path}.name")
    if backend.get("kind") != "Service":
        yield field.invalid(f"{path}.kind", backend.get("kind", ""), "must reference a Service")
    if not 0 <= backend.get("weight", 0) <= 256:
        yield field.invalid(f"{path}.weight", backend["weight"], "weight must be an integer between 0 and 256")


def _check_tls(spec: Object) -> Errors:
    tls, given = spec["tls"], routes.certificates(spec)
    termination = tls.get("termination", "")
    if termination not in TERMINATIONS:
        yield field.not_supported("spec.tls.termination", termination, TERMINATIONS)
    for name in given if termination == "passthrough" else ():
        yield routes.certificate_error(name, spec, "passthrough termination does not support certificates")
    if termination == "edge" and "destinationCACertificate" in given:
        detail = "edge termination does not support destination certificates"
        yield routes.certificate_error("destinationCACertificate", spec, detail)
    if termination != "passthrough" and {"certificate", "externalCertificate"} <= given.keys():
        detail = "cannot specify both tls.certificate and tls.externalCertificate"
        yield routes.certificate_error("externalCertificate", spec, detail)
    policies = ["None", "Redirect"] if termination == "passthrough" else ["None", "Allow", "Redirect"]
    if (policy := tls.get("insecureEdgeTerminationPolicy")) and policy not in policies:
        detail = f"invalid value for InsecureEdgeTerminationPolicy option, acceptable values are {', '.join(policies)}"
        yield field.invalid("spec.tls.insecureEdgeTerminationPolicy", policy, f"{detail}, or empty")
