import orjson

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.domain import pods
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

DEFAULTS = "scheduler.alpha.kubernetes.io/defaultTolerations"
ALLOWED = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
MEMORY_PRESSURE = {"key": "node.kubernetes.io/memory-pressure", "operator": "Exists", "effect": "NoSchedule"}
FIELDS = {"key": str, "operator": str, "value": str, "effect": str, "tolerationSeconds": int}


class PodTolerationRestriction(Plugin):
    """Give a pod the tolerations of its namespace, and hold it to those that the namespace allows."""

    rule = Rule({"pods"}, {Operation.CREATE, Operation.UPDATE})

    def mutate(self, request: AdmissionRequest) -> None:
        pod, added = request.object, [] if request.old else self._of_namespace(request, DEFAULTS)
        if (meta.dig(pod, "status", "qosClass") or pods.qos_class(pod)) != "BestEffort":
            added.append(dict(MEMORY_PRESSURE))
        if added:
            pod["spec"]["tolerations"] = _without_redundant([*pod["spec"].get("tolerations", ()), *added])
        self.validate(request)

    def validate(self, request: AdmissionRequest) -> None:
        tolerations = request.object["spec"].get("tolerations", ())
        allowed = self._of_namespace(request, ALLOWED) if tolerations else []
        if allowed and not all(any(_covers(wide, each) for wide in allowed) for each in tolerations):
            merged = "pod tolerations (possibly merged with namespace default tolerations)"
            raise StatusError(f"{merged} conflict with its namespace whitelist")

    def _of_namespace(self, request: AdmissionRequest, key: str) -> list[Object]:
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        try:
            listed = orjson.loads(meta.dig(namespace, "metadata", "annotations", key) or "null")
            return [_toleration(each) for each in ([] if listed is None else listed)]
        except (ValueError, TypeError, AttributeError):
            raise StatusError(f"the annotation {key} of the namespace is not a JSON list of tolerations") from None


def _toleration(written: Object) -> Object:
    given = {name: written[name] for name in FIELDS if written.get(name) not in (None, "")}
    if any(type(value) is not FIELDS[name] for name, value in given.items()):
        raise TypeError
    return given


def _without_redundant(tolerations: list[Object]) -> list[Object]:
    kept: list[Object] = []
    for index, each in enumerate(tolerations):
        later = (other for other in tolerations[index + 1 :] if other != each)
        if not any(_covers(other, each) for other in (*kept, *later)):
            kept.append(each)
    return kept


def _covers(wide: Object, narrow: Object) -> bool:
    if wide == narrow:
        return True
    exists = wide.get("operator") == "Exists"
    if wide.get("key") != narrow.get("key") and ("key" in wide or not exists):
        return False
    if wide.get("effect") not in (None, narrow.get("effect")):
        return False
    forever = float("inf")
    lasts_longer = narrow.get("tolerationSeconds", forever) > wide.get("tolerationSeconds", forever)
    if wide.get("effect") == "NoExecute" and lasts_longer:
        return False
    equal = wide.get("operator", "Equal") == narrow.get("operator") == "Equal"
    return exists or (equal and wide.get("value") == narrow.get("value"))
