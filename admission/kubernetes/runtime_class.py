from fakecp.api import meta, quantity
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

RUNTIME_CLASSES = Resource("node.k8s.io", "v1", "runtimeclasses", "RuntimeClass", namespaced=False)
OTHER_OVERHEAD = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"


class RuntimeClass(Plugin):
    """Give a pod the overhead, node selector and tolerations of its runtime class."""

    rule = Rule({"pods"}, {Operation.CREATE})

    def mutate(self, request: AdmissionRequest) -> None:
        spec, runtime = request.object["spec"], self._class_of(request)
        if "overhead" in runtime:
            if "overhead" in spec and not _has_its_overhead(spec, runtime):
                raise request.forbidden(OTHER_OVERHEAD)
            meta.put(spec, "overhead", meta.clone(runtime["overhead"].get("podFixed")))
        if (scheduling := runtime.get("scheduling")) is None:
            return
        for key, value in scheduling.get("nodeSelector", {}).items():
            if (own := spec.setdefault("nodeSelector", {}).setdefault(key, value)) != value:
                theirs = f"runtimeClass.scheduling.nodeSelector[{key}] = {value}"
                raise request.forbidden(f"conflict: {theirs}; pod.spec.nodeSelector[{key}] = {own}")
        added = meta.clone(scheduling.get("tolerations", []))
        meta.put(spec, "tolerations", _without_redundant([*spec.get("tolerations", ()), *added]))

    def validate(self, request: AdmissionRequest) -> None:
        spec, runtime = request.object["spec"], self._class_of(request)
        if "overhead" in runtime and not _has_its_overhead(spec, runtime):
            raise request.forbidden(OTHER_OVERHEAD)
        if "overhead" in spec and "overhead" not in runtime:
            raise request.forbidden(
                "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"
            )

    def _class_of(self, request: AdmissionRequest) -> Object:
        name = request.object["spec"].get("runtimeClassName")
        runtime = {} if name is None else self.context.client.find(RUNTIME_CLASSES, ObjectKey("", name))
        if runtime is None:
            raise request.forbidden(f"pod rejected: RuntimeClass {quote(name)} not found")
        return runtime


def _has_its_overhead(spec: Object, runtime: Object) -> bool:
    return quantity.amounts(spec.get("overhead")) == quantity.amounts(runtime["overhead"].get("podFixed"))


def _without_redundant(tolerations: list[Object]) -> list[Object]:
    kept: list[Object] = []
    for index, toleration in enumerate(tolerations):
        rivals = [*kept, *(later for later in tolerations[index + 1 :] if later != toleration)]
        if not any(_includes(rival, toleration) for rival in rivals):
            kept.append(toleration)
    return kept


def _includes(wide: Object, narrow: Object) -> bool:
    any_value, forever = wide.get("operator") == "Exists", float("inf")
    return wide == narrow or (
        (wide.get("key") == narrow.get("key") or ("key" not in wide and any_value))
        and wide.get("effect") in (None, narrow.get("effect"))
        and (
            wide.get("effect") != "NoExecute"
            or wide.get("tolerationSeconds", forever) >= narrow.get("tolerationSeconds", forever)
        )
        and (any_value or (narrow.get("operator") == "Equal" and narrow.get("value") == wide.get("value")))
    )
