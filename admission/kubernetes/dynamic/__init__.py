"""Admission that users configure through the API: webhooks and policies.

Most clusters have neither, so what these plugins need is imported on first use.
"""

from collections.abc import Awaitable

from fakecp.api.resources import ADMISSION_POLICY_BINDINGS, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

_EVERYTHING = Rule({"*"}, set(Operation))


class MutatingAdmissionWebhook(Plugin):
    rule, subjects = _EVERYTHING, (MUTATING_WEBHOOKS,)

    def mutate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        from fakecp.admission.kubernetes.dynamic import webhooks

        return webhooks.mutate(self.context, request, self.context.client.list(MUTATING_WEBHOOKS))


class ValidatingAdmissionPolicy(Plugin):
    rule, subjects = _EVERYTHING, (ADMISSION_POLICY_BINDINGS,)

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        from fakecp.admission.kubernetes.dynamic import policies

        return policies.validate(self.context, request, self.context.client.list(ADMISSION_POLICY_BINDINGS))


class ValidatingAdmissionWebhook(Plugin):
    rule, subjects = _EVERYTHING, (VALIDATING_WEBHOOKS,)

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        from fakecp.admission.kubernetes.dynamic import webhooks

        return webhooks.validate(self.context, request, self.context.client.list(VALIDATING_WEBHOOKS))
