"""Who may approve and sign a certificate request, and what it may ask for."""

import base64

from fakecp.api import users
from fakecp.api.field import quote
from fakecp.api.users import Access, Authorizer
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

REQUESTS = "certificatesigningrequests.certificates.k8s.io"
CLIENT_SIGNER = "kubernetes.io/kube-apiserver-client"


class CertificateApproval(Plugin):
    rule = Rule({f"{REQUESTS}/approval"}, {Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        _require_for_signer(self.context.authorizer, request, "approve")


class CertificateSigning(Plugin):
    rule = Rule({f"{REQUESTS}/status"}, {Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        if request.object["status"] != request.old["status"]:
            _require_for_signer(self.context.authorizer, request, "sign")


class CertificateSubjectRestriction(Plugin):
    rule = Rule({REQUESTS}, {Operation.CREATE})

    def validate(self, request: AdmissionRequest) -> None:
        from cryptography import x509

        spec = request.object["spec"]
        if spec["signerName"] != CLIENT_SIGNER:
            return
        try:
            subject = x509.load_pem_x509_csr(base64.b64decode(spec["request"] or "")).subject
        except ValueError as error:
            raise request.forbidden(f"failed to parse CSR: {error}") from None
        if any(each.value == users.MASTERS for each in subject.get_attributes_for_oid(x509.NameOID.ORGANIZATION_NAME)):
            raise request.forbidden(f"use of {CLIENT_SIGNER} signer with {users.MASTERS} group is not allowed")


def _require_for_signer(authorizer: Authorizer, request: AdmissionRequest, verb: str) -> None:
    signer = request.old["spec"]["signerName"]
    names = (signer, f"{signer.partition('/')[0]}/*")
    if not any(authorizer.allows(Access(request.user, verb, request.resource.group, "signers", name=n)) for n in names):
        raise request.forbidden(f"user not permitted to {verb} requests with signerName {quote(signer)}")
