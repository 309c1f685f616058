"""Find the policies that are bound to a request, and act on what they make of it."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson

from fakecp.admission.kubernetes.dynamic import matching, verdicts
from fakecp.admission.kubernetes.dynamic.view import View
from fakecp.api import labels, meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import ADMISSION_POLICIES, ADMISSION_POLICY_BINDINGS, Resource
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import PluginContext

_FAILURE_KEY = "validation.policy.admission.k8s.io/validation_failure"
_EXEMPT = {
    ADMISSION_POLICIES.name,
    ADMISSION_POLICY_BINDINGS.name,
    *(f"{name}reviews.authentication.k8s.io" for name in ("token", "selfsubject")),
    *(f"{name}accessreviews.authorization.k8s.io" for name in ("subject", "selfsubject", "localsubject")),
    "selfsubjectrulesreviews.authorization.k8s.io",
}
_CODES = {"Forbidden": 403, "RequestEntityTooLarge": 413, "Invalid": 422}


class _Misconfigured(Exception):
    pass


class _Denial(NamedTuple):
    by: str
    message: str
    reason: str = "Invalid"


async def validate(context: PluginContext, request: AdmissionRequest, bindings: Sequence[Object]) -> None:
    if request.resource.name in _EXEMPT:
        return
    denials = []
    for policy in context.client.list(ADMISSION_POLICIES):
        if own := [binding for binding in bindings if binding["spec"]["policyName"] == meta.name(policy)]:
            denials += await _Enforcement(context, request, policy).run(own)
    if denials:
        message = f"{denials[0].by} denied request: {denials[0].message}"
        error = request.forbidden(message)
        error.reason, error.code = denials[0].reason, _CODES[denials[0].reason]
        error.details = (error.details or {}) | {"causes": [{"message": message}]}
        raise error


class _Enforcement:
    """Of one policy on one request."""

    def __init__(self, context: PluginContext, request: AdmissionRequest, policy: Object) -> None:
        self._context, self._request, self._spec = context, request, policy["spec"]
        self._title = f"ValidatingAdmissionPolicy '{meta.name(policy)}'"
        self._denials: list[_Denial] = []

    async def run(self, bindings: list[Object]) -> list[_Denial]:
        try:
            if resource := self._matched(self._spec["matchConstraints"]):
                source = self._param_resource()
                for binding in bindings:
                    await self._enforce(binding, resource, source)
        except (_Misconfigured, StatusError) as error:
            self._fail(self._title, f"failed to configure policy: {error}")
        return self._denials

    def _fail(self, by: str, message: str) -> None:
        if self._spec["failurePolicy"] == "Fail":
            self._denials.append(_Denial(by, message))

    def _matched(self, criteria: Object) -> Resource | None:
        context, request, how = self._context, self._request, criteria["matchPolicy"]
        if matching.by_rules(context, request, criteria.get("excludeResourceRules", ()), how):
            return None
        rules = criteria.get("resourceRules")
        resource = matching.by_rules(context, request, rules, how) if rules else request.resource
        return resource if resource and matching.by_selectors(context, request, criteria) else None

    def _param_resource(self) -> Resource | None:
        if (kind := self._spec.get("paramKind")) is None:
            return None
        if resource := self._context.kinds.resource_of(kind["apiVersion"], kind["kind"]):
            return resource
        group, _, version = kind["apiVersion"].rpartition("/")
        raise _Misconfigured(
            f"failed to find resource referenced by paramKind: '{group}/{version}, Kind={kind['kind']}'"
        )

    async def _enforce(self, binding: Object, resource: Resource, source: Resource | None) -> None:
        spec, by = binding["spec"], f"{self._title} with binding '{meta.name(binding)}'"
        try:
            if "matchResources" in spec and not self._matched(spec["matchResources"]):
                return
            found = await self._params(source, spec["paramRef"]) if source and "paramRef" in spec else [None]
            view = await View.of(self._context, self._request, resource)
        except (_Misconfigured, StatusError) as error:
            self._fail(by, f"failed to configure binding: {error}")
            return
        for params in found:
            verdict = verdicts.judge(self._context, self._spec, view, params)
            for message, reason, position in verdict.failures:
                failure = f"Validation failed for {by}: {message}"
                if "Deny" in spec["validationActions"]:
                    self._denials.append(_Denial(by, message, reason))
                if "Warn" in spec["validationActions"]:
                    self._request.warnings.append(failure)
                if "Audit" in spec["validationActions"]:
                    self._request.remarks.append(failure)
                    noted = {"message": message, "policy": spec["policyName"], "binding": meta.name(binding)}
                    noted |= {"expressionIndex": position, "validationActions": spec["validationActions"]}
                    self._request.audit_annotations.setdefault(_FAILURE_KEY, orjson.dumps([noted]).decode())
            for key, value in verdict.annotations.items():
                if isinstance(value, Exception):
                    self._fail(by, str(value))
                else:
                    self._request.remarks.append(f"{self._title} noted {key}: {value}")
                    self._request.audit_annotations.setdefault(f"{spec['policyName']}/{key}", value)

    async def _params(self, source: Resource, reference: Object) -> Sequence[Object | None]:
        namespace = reference.get("namespace", matching.namespace_name(self._request) if source.namespaced else "")
        if source.namespaced and not namespace:
            raise _Misconfigured(
                "cannot use namespaced paramRef in policy binding that matches cluster-scoped resources"
            )
        if namespace and not source.namespaced:
            raise _Misconfigured("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
        selector = labels.from_object(reference.get("selector"))
        found = [
            obj
            for obj in await self._context.kinds.objects(source, namespace)
            if meta.name(obj) == reference.get("name") or selector.matches(meta.labels(obj))
        ]
        if not found and reference["parameterNotFoundAction"] == "Deny":
            raise _Misconfigured("no params found for policy binding with `Deny` parameterNotFoundAction")
        return found
