from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.users import User
from fakecp.registry.handlers.admissionregistration.parameters import ParameterGuard, described

POLICIES = "validatingadmissionpolicies.admissionregistration.k8s.io"


class Bindings(ParameterGuard):
    guarded = ("paramRef", "policyName")

    def refusal(self, user: User, spec: Object) -> str:
        policy_name, reference = spec.get("policyName", ""), spec["paramRef"]
        policy = self.backend.store.collection(POLICIES).get(ObjectKey("", policy_name))
        kind = meta.dig(policy and policy.object, "spec", "paramKind")
        served, verb = self.served_as(kind or {}), "get" if "name" in reference else "list"
        if self.may(user, verb, served, reference.get("namespace", ""), reference.get("name", "")):
            return ""
        lack = f'{described(user)} does not have "{verb}" permission'
        if policy and (served or not kind):
            return f"{lack} on the object referenced by paramRef"
        step = f"resolve paramKind &{{{kind['apiVersion']} {kind['kind']}}}" if policy else f"get policy {policy_name}"
        scope = "for all groups, versions and resources"
        return f"unable to {step} to determine minimum required permissions and {lack} {scope}"


HANDLER = Bindings
