import dataclasses
from typing import NamedTuple

from fakecp.admission.openshift import run_level
from fakecp.admission.openshift.scc import allocation, defaults, ordering
from fakecp.admission.openshift.scc.allocation import Allocation
from fakecp.admission.openshift.scc.checks import Checks
from fakecp.admission.openshift.validator import on_writes
from fakecp.api import field, meta, users
from fakecp.api.errors import Forbidden, NotFound
from fakecp.api.field import FieldError, quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, SCCS
from fakecp.openshift import scc_access
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

CHOSEN, REQUIRED = "openshift.io/scc", "openshift.io/required-scc"
SUBJECT_TYPE = "security.openshift.io/validated-scc-subject-type"
DISABLE_LABEL = "security.openshift.io/disable-securitycontextconstraints"
NETWORKS_ANNOTATION = "k8s.ovn.org/pod-networks"
INDISPENSABLE = {
    *("anyuid", "hostaccess", "hostmount-anyuid", "hostnetwork", "hostnetwork-v2"),
    *("nonroot", "nonroot-v2", "privileged", "restricted", "restricted-v2"),
}
NO_MATCH = "unable to validate against any security context constraint"
ONLY_RESTRICTED = field.forbidden(
    "no access to scc/restricted",
    "the pod fails to validate against the `restricted-v2` security context constraint, "
    "but would validate successfully against the `restricted` security context constraint",
)


class Match(NamedTuple):
    pod: Object
    """With its defaults."""
    scc: str
    subject_type: str


class SecurityContextConstraint(Plugin):
    """Admit a pod under the first SCC that it may use and that it passes once that SCC's defaults are in."""

    rule = on_writes("pods", "pods/ephemeralcontainers", "pods/resize")

    def mutate(self, request: AdmissionRequest) -> None:
        if namespace := self._enforcing_namespace(request):
            self.constrain(request, namespace)

    def constrain(self, request: AdmissionRequest, namespace: Object) -> None:
        if request.old and _annotation(request.object, REQUIRED) != _annotation(request.old, REQUIRED):
            raise request.forbidden(f"invalid change of required security context constraint annotation: {REQUIRED}")
        found = self._match(request, namespace, final=False)
        if not isinstance(found, Match):
            raise request.forbidden(f"{NO_MATCH}: {field.aggregate(found) if found else '<nil>'}")
        found.pod["metadata"].setdefault("annotations", {}).update(
            {CHOSEN: found.scc, SUBJECT_TYPE: found.subject_type}
        )
        request.object = found.pod

    def validate(self, request: AdmissionRequest) -> None:
        # Webhooks run between the two phases and may have added what no SCC allows.
        if not (namespace := self._enforcing_namespace(request)):
            return
        required, chosen = _annotation(request.object, REQUIRED), _annotation(request.object, CHOSEN)
        if required and required != chosen:
            raise request.forbidden(f"required scc/{required} does not match the suggested scc/{chosen}")
        if not isinstance(found := self._match(request, namespace, final=True), Match):
            raise request.forbidden(f"{NO_MATCH}: [{' '.join(map(str, found))}]")

    def _enforcing_namespace(self, request: AdmissionRequest) -> Object | None:
        if meta.dig(request.object, "spec", "os", "name") == "windows":
            return None
        if request.old and _judged(request.object) == _judged(request.old):
            return None
        namespace = run_level.ordinary_namespace(self.context.client, request.namespace)
        return namespace if namespace and meta.labels(namespace).get(DISABLE_LABEL) != "true" else None

    def _match(self, request: AdmissionRequest, namespace: Object, *, final: bool) -> Match | list[FieldError]:
        problems: list[FieldError] = []
        denied = {}
        candidates = self._candidates(request, namespace, _annotation(request.object, CHOSEN) if final else "")
        for scc, allowed in candidates:
            name = meta.name(scc)
            if (subject_type := self._usable_by(request, scc)) is None:
                problems.append(field.forbidden(f"provider {quote(name)}", "not usable by user or serviceaccount"))
                denied[name] = (scc, allowed)
                continue
            pod, found = _tried(request.object, scc, allowed)
            if not found and _may_become(request, pod, final=final):
                return Match(pod, name, subject_type)
            problems += found
        if "restricted" in denied and not _tried(request.object, *denied["restricted"])[1]:
            problems += [ONLY_RESTRICTED for scc, _ in candidates if meta.name(scc) == "restricted-v2"]
        return problems

    def _candidates(self, request: AdmissionRequest, namespace: Object, first: str) -> list[tuple[Object, Allocation]]:
        """One that cannot be set up for the namespace refuses every pod, whoever may use it."""
        sccs = self.context.client.list(SCCS)
        if missing := sorted(INDISPENSABLE - set(map(meta.name, sccs))):
            raise request.forbidden(f"{SCCS.name} cache is missing {', '.join(missing)}")
        if required := _annotation(request.object, REQUIRED):
            sccs = [scc for scc in sccs if meta.name(scc) == required]
            if not sccs:
                absent = f"securitycontextconstraints.{SCCS.group} {quote(required)} not found"
                raise request.forbidden(f"failed to retrieve the required SCC {quote(required)}: {absent}")
        if key := allocation.missing_annotation(namespace):
            raise request.forbidden(f'error fetching namespace "{request.namespace}": unable to find annotation {key}')
        candidates, faults = [], []
        for scc in sorted(sccs, key=lambda scc: (meta.name(scc) != first, ordering.rank(scc))):
            try:
                candidates.append((scc, allocation.resolve(scc, namespace)))
            except ValueError as error:
                faults.append(error)
        if faults:
            raise request.forbidden(field.aggregate(faults))
        return candidates

    def _usable_by(self, request: AdmissionRequest, scc: Object) -> str | None:
        account = request.object["spec"].get("serviceAccountName")
        subjects = {}
        if account:
            # The account has not signed in, so what everybody may use is credited to the requester.
            known = users.service_account(request.namespace, account)
            groups = tuple(group for group in known.groups if group != users.AUTHENTICATED)
            subjects["serviceaccount"] = users.User(known.name, groups)
        for subject_type, user in (subjects | {"user": request.user}).items():
            if scc_access.may_use(self.context.authorizer, user, scc, request.namespace):
                return subject_type
        return None


class SCCExecRestrictions(Plugin):
    """Let a user into a container only if they, or its account, could have made its pod."""

    rule = Rule({"pods/exec", "pods/attach"}, {Operation.CONNECT})

    def validate(self, request: AdmissionRequest) -> None:
        pod = self.context.client.find(PODS, ObjectKey(request.namespace, request.name))
        if pod is None:
            raise NotFound.of(PODS, request.name)
        creation = dataclasses.replace(request, operation=Operation.CREATE, subresource="", object=pod)
        try:
            SecurityContextConstraint(self.context).mutate(creation)
        except Forbidden as error:
            why = "operation is not allowed because the pod's security context exceeds your permissions"
            raise request.forbidden(f"{request.subresource} {why}: {error}") from None


def _annotation(pod: Object, key: str) -> str:
    return meta.annotations(pod).get(key, "")


def _judged(pod: Object) -> tuple[Object, ...]:
    """An update that changes none of this is not looked at."""
    return pod["spec"], meta.labels(pod), meta.annotations(pod) | {NETWORKS_ANNOTATION: ""}


def _tried(pod: Object, scc: Object, allowed: Allocation) -> tuple[Object, list[FieldError]]:
    defaulted = defaults.defaulted(pod, scc, allowed)
    return defaulted, list(Checks(defaulted, scc, allowed).problems())


def _may_become(request: AdmissionRequest, defaulted: Object, *, final: bool) -> bool:
    """A new pod and new ephemeral containers get defaults. Nothing else may change."""
    if not final and not request.old:
        return True
    free = {"ephemeralContainers": None} if request.subresource == "ephemeralcontainers" and not final else {}
    before, after = ((pod["spec"] | free, meta.annotations(pod)) for pod in (request.object, defaulted))
    return before == after
