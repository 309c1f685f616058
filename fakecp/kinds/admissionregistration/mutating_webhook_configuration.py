from fakecp.api.meta import Object
from fakecp.kinds.admissionregistration.validating_webhook_configuration import WebhookConfigurationStrategy


class MutatingWebhookConfigurationStrategy(WebhookConfigurationStrategy):
    def default(self, obj: Object) -> None:
        super().default(obj)
        for hook in obj.get("webhooks", ()):
            hook.setdefault("reinvocationPolicy", "Never")


STRATEGY = MutatingWebhookConfigurationStrategy()
