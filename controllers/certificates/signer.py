"""Sign the approved requests for Kubernetes' own signers. A certificate follows real time, as those who check it do."""

import base64
import datetime
from collections.abc import Callable, Iterable

from cryptography import x509

from fakecp.api import conditions, meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk.controller import Context, Controller, Watch, itself

REQUESTS = Resource("certificates.k8s.io", "v1", "certificatesigningrequests", "CertificateSigningRequest", False)
LONGEST = datetime.timedelta(days=365)
BACKDATING = datetime.timedelta(minutes=5)
SHORT = datetime.timedelta(hours=8)
"""The backdating comes off the end of a life, unless it is shorter than this."""

CLIENT, KUBELET_CLIENT, KUBELET_SERVING = (
    f"kubernetes.io/{name}" for name in ("kube-apiserver-client", "kube-apiserver-client-kubelet", "kubelet-serving")
)
_SIGNATURE, _ENCIPHERMENT = "digital signature", "key encipherment"
_PURPOSES = {
    "client auth": x509.oid.ExtendedKeyUsageOID.CLIENT_AUTH,
    "server auth": x509.oid.ExtendedKeyUsageOID.SERVER_AUTH,
}
_NAME_KINDS = {
    "DNS": x509.DNSName,
    "Email": x509.RFC822Name,
    "IP": x509.IPAddress,
    "URI": x509.UniformResourceIdentifier,
}


class Signer(Controller[ObjectKey]):
    def __init__(self, sign: Callable[[x509.CertificateBuilder], str], context: Context) -> None:
        super().__init__(context)
        self._sign = sign

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(REQUESTS, itself)

    async def reconcile(self, key: ObjectKey) -> None:
        csr = self.client.find(REQUESTS, key)
        if csr is None or not _is_due(csr):
            return
        spec = csr["spec"]
        request = x509.load_pem_x509_csr(base64.b64decode(spec["request"]))
        if problem := _problem(spec["signerName"], request, spec["usages"]):
            failed = {"type": "Failed", "status": "True", "reason": "SignerValidationFailure", "message": problem}
            outcome: Object = {"conditions": [*conditions.of(csr), failed]}
        else:
            outcome = {"certificate": base64.b64encode(self._sign(_draft(request, spec)).encode()).decode()}
        await self.client.update(REQUESTS, csr | {"status": csr["status"] | outcome}, "status")


def _is_due(csr: Object) -> bool:
    ours = csr["spec"]["signerName"] in (CLIENT, KUBELET_CLIENT, KUBELET_SERVING)
    answered = meta.dig(csr, "status", "certificate") or conditions.is_true(csr, "Failed")
    return ours and conditions.is_true(csr, "Approved") and not answered


def _problem(signer: str, request: x509.CertificateSigningRequest, usages: list[str]) -> str:
    if signer != CLIENT:
        return _kubelet_problem(request, set(usages), serving=signer == KUBELET_SERVING)
    if odd := [usage for usage in usages if usage not in (_SIGNATURE, _ENCIPHERMENT, "client auth")]:
        return f"invalid usage for client certificate: {odd[0]}"
    return "" if "client auth" in usages else "missing required usage for client certificate: client auth"


def _kubelet_problem(request: x509.CertificateSigningRequest, usages: set[str], *, serving: bool) -> str:
    if _subject(request, x509.NameOID.ORGANIZATION_NAME) != ["system:nodes"]:
        return "subject organization is not system:nodes"
    names = _alternative_names(request)
    kinds = [label for label, kind in _NAME_KINDS.items() if any(isinstance(name, kind) for name in names)]
    if serving and not {"DNS", "IP"} & set(kinds):
        return "DNS or IP subjectAltName is required"
    if odd := [kind for kind in kinds if not (serving and kind in ("DNS", "IP"))]:
        return f"{odd[0]} subjectAltNames are not allowed"
    wanted = {_SIGNATURE, _ENCIPHERMENT, "server auth" if serving else "client auth"}
    is_node = "".join(_subject(request, x509.NameOID.COMMON_NAME)[-1:]).startswith("system:node:")
    problems = [
        "" if is_node else "subject common name does not begin with system:node:",
        "" if usages | {_ENCIPHERMENT} == wanted else f"usages did not match [{' '.join(sorted(wanted))}]",
    ]
    return next(filter(None, reversed(problems) if serving else problems), "")


def _subject(request: x509.CertificateSigningRequest, oid: x509.ObjectIdentifier) -> list[str]:
    return [str(attribute.value) for attribute in request.subject.get_attributes_for_oid(oid)]


def _alternative_names(request: x509.CertificateSigningRequest) -> list[x509.GeneralName]:
    """Those that Go reads, in the order in which it writes them."""
    found = [each.value for each in request.extensions if isinstance(each.value, x509.SubjectAlternativeName)]
    return [name for kind in _NAME_KINDS.values() for names in found for name in names if isinstance(name, kind)]


def _draft(request: x509.CertificateSigningRequest, spec: Object) -> x509.CertificateBuilder:
    """Of the extensions that were asked for, only the alternative names carry over."""
    now, usages = datetime.datetime.now(datetime.timezone.utc), spec["usages"]
    life = min(LONGEST, datetime.timedelta(seconds=spec.get("expirationSeconds", LONGEST.total_seconds())))
    draft = (
        x509.CertificateBuilder()
        .subject_name(_as_go_keeps_it(request.subject))
        .public_key(request.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - BACKDATING)
        .not_valid_after(now + life if life < SHORT else now + life - BACKDATING)
    )
    if _SIGNATURE in usages or _ENCIPHERMENT in usages:
        draft = draft.add_extension(
            x509.KeyUsage(_SIGNATURE in usages, False, _ENCIPHERMENT in usages, *[False] * 6), True
        )
    purposes = x509.ExtendedKeyUsage([oid for usage, oid in _PURPOSES.items() if usage in usages])
    draft = draft.add_extension(purposes, False).add_extension(x509.BasicConstraints(ca=False, path_length=None), True)
    if names := _alternative_names(request):
        draft = draft.add_extension(x509.SubjectAlternativeName(names), critical=not request.subject)
    return draft


def _as_go_keeps_it(subject: x509.Name) -> x509.Name:
    """Go writes the attributes that it has a field for, in its own order and each kind as one set."""
    oid = x509.NameOID
    several = [oid.COUNTRY_NAME, oid.STATE_OR_PROVINCE_NAME, oid.LOCALITY_NAME, oid.STREET_ADDRESS, oid.POSTAL_CODE]
    several += (oid.ORGANIZATION_NAME, oid.ORGANIZATIONAL_UNIT_NAME)
    sets = [subject.get_attributes_for_oid(each) for each in several]
    sets += [subject.get_attributes_for_oid(each)[-1:] for each in (oid.COMMON_NAME, oid.SERIAL_NUMBER)]
    return x509.Name([x509.RelativeDistinguishedName(dict.fromkeys(each)) for each in sets if each])
