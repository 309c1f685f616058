"""Admission that users configure through the API: webhooks and policies.

These plugins see every write, so they only look for a configuration. What they then need is imported on first use.
"""

from collections.abc import Awaitable

from fakecp.api.resources import ADMISSION_POLICY_BINDINGS, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

_EVERYTHING = Rule({"*"}, set(Operation))


class MutatingAdmissionWebhook(Plugin):
    rule = _EVERYTHING

    def mutate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        if not (configurations := self.context.client.list(MUTATING_WEBHOOKS)):
            return None
        from fakecp.admission.kubernetes.dynamic import webhooks

        return webhooks.mutate(self.context, request, configurations)


class ValidatingAdmissionPolicy(Plugin):
    rule = _EVERYTHING

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        if not (bindings := self.context.client.list(ADMISSION_POLICY_BINDINGS)):
            return None
        from fakecp.admission.kubernetes.dynamic import policies

        return policies.validate(self.context, request, bindings)


class ValidatingAdmissionWebhook(Plugin):
    rule = _EVERYTHING

    def validate(self, request: AdmissionRequest) -> Awaitable[None] | None:
        if not (configurations := self.context.client.list(VALIDATING_WEBHOOKS)):
            return None
        from fakecp.admission.kubernetes.dynamic import webhooks

        return webhooks.validate(self.context, request, configurations)
