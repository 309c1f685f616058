from fakecp.admission.kubernetes import pod_node_selector
from fakecp.admission.openshift.cluster_config import SINGLETON
from fakecp.api import labels, meta
from fakecp.api.errors import StatusError
from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import NAMESPACES, NODES, SCHEDULER_CONFIGS
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

ANNOTATION = "openshift.io/node-selector"


class OriginPodNodeEnvironment(Plugin):
    """Keep a project's pods on the nodes that it selects or, if it is silent, that the Scheduler `cluster` does."""

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        spec = request.object["spec"]
        meta.put(spec, "nodeSelector", self._compatible_selector(request) | spec.get("nodeSelector", {}))

    def validate(self, request: AdmissionRequest) -> None:
        if self._compatible_selector(request).keys() - request.object["spec"].get("nodeSelector", {}).keys():
            raise request.forbidden("pod node label selector does not extend project node label selector")

    def _compatible_selector(self, request: AdmissionRequest) -> dict[str, str]:
        find = self.context.client.find
        annotations = meta.dig(find(NAMESPACES, ObjectKey("", request.namespace)), "metadata", "annotations") or {}
        if pod_node_selector.ANNOTATION in annotations:
            return {}
        default = meta.dig(find(SCHEDULER_CONFIGS, SINGLETON), "spec", "defaultNodeSelector") or ""
        selector = _parse(str(annotations.get(ANNOTATION, default)))
        if pod_node_selector.conflicts(selector, request):
            raise request.forbidden("pod node label selector conflicts with its project node label selector")
        if selector and (name := request.object["spec"].get("nodeName")):
            node = find(NODES, ObjectKey("", name))
            if node is None:
                raise request.forbidden(f"cannot validate project node label selector: node {quote(name)} not found")
            if not labels.from_map(selector).matches(meta.labels(node)):
                raise request.forbidden("pod node name conflicts with project node label selector")
        return selector


def _parse(text: str) -> dict[str, str]:
    try:
        return pod_node_selector.parse(text.strip())
    except StatusError as error:
        raise StatusError(f"unable to parse requirement: {error}") from None
