import base64
from typing import Any

from fakecp.api import conditions, field, meta, names
from fakecp.api.conditions import Condition
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds import checks, metadata, pem
from fakecp.kinds.strategy import Strategy, UpdateRules, age, text_at

_USAGES = (
    *("any", "cert sign", "client auth", "code signing", "content commitment", "crl sign", "data encipherment"),
    *("decipher only", "digital signature", "email protection", "encipher only", "ipsec end system", "ipsec tunnel"),
    *("ipsec user", "key agreement", "key encipherment", "microsoft sgc", "netscape sgc", "ocsp signing", "s/mime"),
    *("server auth", "signing", "timestamping"),
)
_VERDICTS = ("Approved", "Denied")
_FINAL = (*_VERDICTS, "Failed")


def _of_type(csr: Object, kind: str) -> list[Condition]:
    return [condition for condition in conditions.of(csr) if condition["type"] == kind]


def _validate_signer(path: str, name: str) -> Errors:
    if not name:
        yield field.required(path)
        return
    if name.count("/") != 1:
        yield field.invalid(
            path, name, "must be a fully qualified domain and path of the form 'example.com/signer-name'"
        )
        return
    domain, rest = name.split("/")
    if len(domain) > 253:
        yield field.too_long(path, 253)
    for part, rule in ((domain, names.dns_label), (rest, names.dns_subdomain)):
        label = next((label for label in part.split(".") if rule(label)), None)
        for problem in () if label is None else rule(label):
            yield field.invalid(path, part, f"validating label {quote(label or '')}: {problem}")
        if rule is names.dns_label and "." not in domain:
            yield field.invalid(path, domain, "should be a domain with at least two segments separated by dots")
    if len(name) > 571:
        yield field.too_long(path, 571)


def _validate_spec(spec: Object) -> Errors:
    if problem := pem.request_problem(base64.b64decode(spec["request"] or "")):
        yield field.invalid("spec.request", spec["request"], problem)
    yield from checks.present("spec", spec, "usages")
    seen: set[str] = set()
    for at, usage in checks.each("spec", spec, "usages"):
        if usage not in _USAGES:
            yield field.not_supported(at, usage, _USAGES)
    for at, usage in checks.each("spec", spec, "usages"):
        yield from checks.repeated(at, usage, seen)
    if spec["signerName"] == "kubernetes.io/legacy-unknown":
        detail = "the legacy signerName is not allowed via this API version"
        yield field.invalid("spec.signerName", spec["signerName"], detail)
    else:
        yield from _validate_signer("spec.signerName", spec["signerName"])
    if (seconds := spec.get("expirationSeconds", 600)) < 600:
        detail = "may not specify a duration less than 600 seconds (10 minutes)"
        yield field.invalid("spec.expirationSeconds", seconds, detail)


def _validate_conditions(new: Object) -> Errors:
    seen: set[str] = set()
    for at, condition in checks.each("status", new["status"], "conditions"):
        kind = condition["type"]
        yield from checks.present(at, condition, "type")
        yield from checks.required_one_of(
            at, condition, "status", ("True",) if kind in _FINAL else ("False", "True", "Unknown")
        )
        if kind in _VERDICTS and (seen | {kind}).issuperset(_VERDICTS):
            yield field.invalid(f"{at}.type", kind, "Approved and Denied conditions are mutually exclusive")
        yield from checks.repeated(f"{at}.type", kind, seen)


def _validate_change(new: Object, old: Object) -> Errors:
    yield from metadata.validate_update(new, old)
    for kind in _FINAL:
        if len(_of_type(new, kind)) < len(_of_type(old, kind)):
            yield field.forbidden("status.conditions", f"updates may not remove a condition of type {quote(kind)}")


class StatusRules(UpdateRules):
    """A signer sets the certificate, once, and leaves the verdict alone."""

    def prepare_update(self, new: Object, old: Object) -> None:
        new["spec"] = old["spec"]
        for kind in _VERDICTS:
            before, listed = _of_type(old, kind), conditions.of(new)
            if len(_of_type(new, kind)) == len(before):
                kept = iter(before)
                meta.put(new["status"], "conditions", [next(kept) if c["type"] == kind else c for c in listed])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from STRATEGY.validate(new)
        yield from _validate_conditions(new)
        certificate, former = (csr["status"].get("certificate") for csr in (new, old))
        if certificate and certificate != former and (problem := pem.chain_problem(base64.b64decode(certificate))):
            yield field.invalid("status.certificate", "<certificate data>", problem)
        yield from _validate_change(new, old)
        for kind in _VERDICTS:
            if len(_of_type(new, kind)) > len(_of_type(old, kind)):
                yield field.forbidden("status.conditions", f"updates may not add a condition of type {quote(kind)}")
        if former and certificate != former:
            yield field.forbidden("status.certificate", "updates may not modify existing certificate content")


class ApprovalRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        new["spec"] = old["spec"]
        meta.carry_over(old["status"], new["status"], "certificate")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from STRATEGY.validate(new)
        yield from _validate_conditions(new)
        yield from _validate_change(new, old)


class CertificateSigningRequestStrategy(Strategy):
    name_rule = staticmethod(lambda name: ())
    subresources = {"status": StatusRules(), "approval": ApprovalRules()}
    selectable_fields = {"spec.signerName": text_at("spec", "signerName")}

    def prepare_update(self, new: Object, old: Object) -> None:
        new["spec"] = old["spec"]

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate(new)
        yield from metadata.validate_update(new, old)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec = obj["spec"]
        state = [next((kind for kind in ("Denied", "Approved") if _of_type(obj, kind)), "Pending")]
        state += ["Failed"] * bool(_of_type(obj, "Failed")) + ["Issued"] * ("certificate" in obj["status"])
        lifetime = times.human_duration(spec["expirationSeconds"]) if "expirationSeconds" in spec else "<none>"
        return [meta.name(obj), age(obj, now), spec["signerName"], spec.get("username", ""), lifetime, ",".join(state)]


STRATEGY = CertificateSigningRequestStrategy()
