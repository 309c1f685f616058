from fakecp.admission.openshift.scc import allocation, defaults, ordering
from fakecp.admission.openshift.scc.checks import Checks
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import field, meta, users
from fakecp.api.field import FieldError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, SCCS
from fakecp.api.users import Access
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin

CHOSEN, REQUIRED = "openshift.io/scc", "openshift.io/required-scc"
SUBJECT_TYPE = "security.openshift.io/validated-scc-subject-type"
DISABLE_LABEL = "security.openshift.io/disable-securitycontextconstraints"
EXEMPT_NAMESPACES = ("default", "kube-system", "kube-public", "openshift", "openshift-infra", "openshift-node")


class SecurityContextConstraint(Plugin):
    """Admit a pod under the first SCC that it may use and that it passes once that SCC's defaults are in."""

    rule = on_writes("pods", "pods/ephemeralcontainers", "pods/resize")

    def mutate(self, request: AdmissionRequest) -> None:
        if namespace := self._enforcing_namespace(request):
            # New ephemeral containers need their defaults; the rest of an existing pod may not change.
            may_default = not request.old or request.subresource == "ephemeralcontainers"
            pod, scc, subject_type = self._admit(request, namespace, may_default=may_default)
            pod["metadata"].setdefault("annotations", {}).update({CHOSEN: scc, SUBJECT_TYPE: subject_type})
            request.object = pod

    def validate(self, request: AdmissionRequest) -> None:
        # Webhooks run between the two phases and may have added what no SCC allows.
        if namespace := self._enforcing_namespace(request):
            self._admit(request, namespace, may_default=False)

    def _enforcing_namespace(self, request: AdmissionRequest) -> Object | None:
        if request.namespace in EXEMPT_NAMESPACES or meta.dig(request.object, "spec", "os", "name") == "windows":
            return None
        if request.old and _without_collector_fields(request.object) == _without_collector_fields(request.old):
            return None
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        labels = meta.labels(namespace) if namespace else {}
        if (
            namespace is None
            or labels.get(DISABLE_LABEL) == "true"
            or labels.get("openshift.io/run-level") in ("0", "1")
        ):
            return None
        if missing := allocation.missing_annotation(namespace):
            raise request.forbidden(
                f'error fetching namespace "{request.namespace}": unable to find annotation {missing}'
            )
        return namespace

    def _admit(self, request: AdmissionRequest, namespace: Object, *, may_default: bool) -> tuple[Object, str, str]:
        """The defaulted pod, the name of its SCC, and who may use that."""
        problems: list[FieldError] = []
        for scc in self._candidates(request, may_default=may_default):
            provider = f'provider "{meta.name(scc)}"'
            if (subject_type := self._usable_by(request, scc)) is None:
                problems.append(field.forbidden(provider, "not usable by user or serviceaccount"))
                continue
            try:
                allowed = allocation.resolve(scc, namespace)
            except ValueError as error:
                problems.append(field.forbidden(provider, str(error)))
                continue
            pod = defaults.defaulted(request.object, scc, allowed)
            found = list(Checks(pod, scc, allowed).problems())
            if not found and (may_default or _unchanged(pod, request.object)):
                return pod if may_default else request.object, meta.name(scc), subject_type
            problems += found
        listed = ", ".join(map(str, problems))
        raise request.forbidden(f"unable to validate against any security context constraint: [{listed}]")

    def _candidates(self, request: AdmissionRequest, *, may_default: bool) -> list[Object]:
        annotations, sccs = meta.annotations(request.object), self.context.client.list(SCCS)
        required = annotations.get(REQUIRED)
        if request.old and required != meta.annotations(request.old).get(REQUIRED):
            path = f"metadata.annotations[{REQUIRED}]"
            raise request.forbidden(
                field.invalid(path, required or "", "invalid change of required security context constraint annotation")
            )
        if required:
            sccs = [scc for scc in sccs if meta.name(scc) == required]
            if not sccs:
                raise request.forbidden(
                    f'failed to retrieve the required SCC "{required}": {SCCS.name} "{required}" not found'
                )
        earlier = annotations.get(CHOSEN) if request.old or not may_default else None
        return sorted(sccs, key=lambda scc: (meta.name(scc) != earlier, ordering.rank(scc)))

    def _usable_by(self, request: AdmissionRequest, scc: Object) -> str | None:
        account = users.service_account(request.namespace, request.object["spec"].get("serviceAccountName", "default"))
        for subject_type, user in (("serviceaccount", account), ("user", request.user)):
            listed = user.name in (scc.get("users") or ()) or not set(user.groups).isdisjoint(scc.get("groups") or ())
            use = Access(user, "use", SCCS.group, SCCS.plural, request.namespace, meta.name(scc))
            if listed or self.context.authorizer.allows(use):
                return subject_type
        return None


def _without_collector_fields(pod: Object) -> tuple[Object, ...]:
    return pod["spec"], meta.labels(pod), meta.annotations(pod)


def _unchanged(defaulted: Object, pod: Object) -> bool:
    def contexts(each: Object) -> list[Object]:
        return [each["spec"]["securityContext"], *(c.get("securityContext", {}) for _, c in defaults.containers(each))]

    return contexts(defaulted) == contexts(pod)
