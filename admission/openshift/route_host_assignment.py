from fakecp.admission.openshift import routes
from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import INGRESS_CONFIGS, ROUTES
from fakecp.api.users import Access
from fakecp.openshift import DEFAULT_DOMAIN
from fakecp.sdk.admission import AdmissionRequest, Operation
from fakecp.sdk.plugin import Plugin

NOT_PERMITTED = "you do not have permission to set {} the route"
HOST, SUBDOMAIN = (NOT_PERMITTED.format(f"the {name} field of") for name in ("host", "subdomain"))
CERTIFICATES = NOT_PERMITTED.format("certificate fields on")


class RouteHostAssignment(Plugin):
    """Generate a host, and let only those with rights on `routes/custom-host` choose one or bring certificates."""

    rule = on_writes(ROUTES.name)

    def mutate(self, request: AdmissionRequest) -> None:
        spec = request.object.get("spec")
        if not isinstance(spec, dict):
            return
        creating = request.operation is Operation.CREATE
        if problems := list(self._check_create(request, spec) if creating else self._check_update(request, spec)):
            raise request.invalid(*problems)
        if creating and not (spec.get("host") or spec.get("subdomain") or spec.get("wildcardPolicy") == "Subdomain"):
            self._generate_host(request)

    def _may(self, request: AdmissionRequest, verb: str) -> bool:
        access = Access(request.user, verb, ROUTES.group, ROUTES.plural, request.namespace, subresource="custom-host")
        return self.context.authorizer.allows(access)

    def _check_create(self, request: AdmissionRequest, spec: Object) -> Errors:
        if (spec.get("host") or routes.certificates(spec)) and not self._may(request, "create"):
            yield field.forbidden("spec.host", HOST) if spec.get("host") else field.forbidden("spec.tls", CERTIFICATES)

    def _check_update(self, request: AdmissionRequest, spec: Object) -> Errors:
        old = request.old.get("spec", {})
        if self._may(request, "update"):
            return
        for name, detail in (("host", HOST), ("subdomain", SUBDOMAIN)):
            if spec.get(name, "") != old.get(name, ""):
                yield field.invalid(f"spec.{name}", spec.get(name, ""), detail)
                return
        given, before = routes.certificates(spec), routes.certificates(old)
        changed = [n for n in before | given if given.get(n) != before.get(n) or n == "externalCertificate"]
        if given and changed and not self._may(request, "create"):
            if "tls" in old:
                yield from (routes.certificate_error(name, spec, CERTIFICATES) for name in changed)
            else:
                yield field.invalid("spec.tls", field.NO_VALUE, CERTIFICATES)

    def _generate_host(self, request: AdmissionRequest) -> None:
        route = request.object
        metadata = route["metadata"]
        if "name" not in metadata and "generateName" in metadata:
            request.name = metadata["name"] = self.context.entropy.name(metadata["generateName"])
        domain = meta.dig(self.context.client.find(INGRESS_CONFIGS, SINGLETON), "spec", "domain") or DEFAULT_DOMAIN
        route["spec"]["host"] = f"{meta.name(route).replace('.', '-')}-{request.namespace}.{domain}"
        metadata.setdefault("annotations", {})["openshift.io/host.generated"] = "true"
