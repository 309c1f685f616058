"""A namespace with RoleBindingRestrictions takes bindings only to the subjects that one of them allows."""

from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, labels, meta
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import GROUPS, ROLE_BINDINGS, USERS
from fakecp.openshift import BINDING_RESTRICTIONS
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin

KINDS = {
    "userrestriction": ("users", "user, group, or label selector"),
    "grouprestriction": ("groups", "group or label selector"),
    "serviceaccountrestriction": ("serviceaccounts", "service account or namespace"),
}
EXACTLY_ONE = "must specify exactly one of userrestriction, grouprestriction, or serviceaccountrestriction"


class RestrictSubjectBindings(Plugin):
    rule = on_writes(ROLE_BINDINGS.name)

    def validate(self, request: AdmissionRequest) -> None:
        restrictions = self.context.client.list(BINDING_RESTRICTIONS, request.namespace)
        project = f"project {quote(request.namespace)}"
        refused = [
            f"rolebindings to {subject['kind']} {quote(subject['name'])} are not allowed in {project}"
            for subject in (request.object.get("subjects", ()) if restrictions else ())
            if subject not in request.old.get("subjects", ())
            and not any(self._allows(each.get("spec", {}), subject, request.namespace) for each in restrictions)
        ]
        if refused:
            raise request.forbidden(field.aggregate(refused))

    def _allows(self, spec: Object, subject: Object, namespace: str) -> bool:
        kind, name, find = subject["kind"], subject["name"], self.context.client.find
        given = {key: value or [] for key, value in (spec.get(f"{kind.lower()}restriction") or {}).items()}
        if kind == "ServiceAccount":
            home = subject.get("namespace", namespace)
            accounts = [
                (each.get("namespace") or namespace, each.get("name")) for each in given.get("serviceaccounts", ())
            ]
            return home in given.get("namespaces", ()) or (home, name) in accounts
        listed = list(given.get("users" if kind == "User" else "groups", ()))
        for group in given.get("groups", ()) if kind == "User" else ():
            listed += meta.dig(find(GROUPS, ObjectKey("", group)), "users") or ()
        known = find(USERS if kind == "User" else GROUPS, ObjectKey("", name))
        selectors = map(labels.from_object, given.get("labels", ()))
        return name in listed or (known is not None and any(each.matches(meta.labels(known)) for each in selectors))


class ValidateRoleBindingRestriction(Validator):
    rule = on_writes(BINDING_RESTRICTIONS.name)
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        given = [kind for kind in KINDS if spec.get(kind) is not None]
        if not given:
            yield field.required("spec.userrestriction", EXACTLY_ONE)
        for kind in given[1:]:
            yield field.invalid(f"spec.{kind}", f"both {given[0]} and {kind} specified", EXACTLY_ONE)
        for kind in (kind for kind in given if not any(spec[kind].values())):
            yield field.required(f"spec.{kind}.{KINDS[kind][0]}", f"must specify at least one {KINDS[kind][1]}")
