from fakecp.api import meta, names
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

ANNOTATION = "scheduler.alpha.kubernetes.io/node-selector"


class PodNodeSelector(Plugin):
    """Keep the pods of a namespace on the nodes that its annotation selects."""

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        spec = request.object["spec"]
        meta.put(spec, "nodeSelector", self._compatible_selector(request) | spec.get("nodeSelector", {}))

    def validate(self, request: AdmissionRequest) -> None:
        self._compatible_selector(request)

    def _compatible_selector(self, request: AdmissionRequest) -> dict[str, str]:
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        selector = parse(meta.dig(namespace, "metadata", "annotations", ANNOTATION) or "")
        if conflicts(selector, request):
            raise request.forbidden("pod node label selector conflicts with its namespace node label selector")
        return selector


def conflicts(selector: dict[str, str], request: AdmissionRequest) -> bool:
    return any(
        selector.get(key, value) != value for key, value in request.object["spec"].get("nodeSelector", {}).items()
    )


def parse(text: str) -> dict[str, str]:
    """Upstream answers 500 to every pod while the selector cannot be read."""
    selector = {}
    for term in text.split(",") if text else ():
        if len(sides := term.split("=")) != 2:
            raise StatusError(f"invalid selector: [{' '.join(sides)}]")
        key, value = (side.strip() for side in sides)
        if problems := names.qualified_name(key):
            raise StatusError(f"<nil>: Invalid value: {quote(key)}: {'; '.join(problems)}")
        if problems := names.label_value(value):
            raise StatusError(f"[{key}]: Invalid value: {quote(value)}: {'; '.join(problems)}")
        selector[key] = value
    return selector
