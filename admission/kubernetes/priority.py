from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PRIORITY_CLASSES
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

NO_CLASS = {"value": 0, "preemptionPolicy": "PreemptLowerPriority"}


class Priority(Plugin):
    """Resolve a pod's priority class into its priority and preemption policy. Only one class is the default."""

    rule = Rule({"pods", PRIORITY_CLASSES.name}, {Operation.CREATE, Operation.UPDATE})

    def mutate(self, request: AdmissionRequest) -> None:
        if request.resource.name != "pods":
            return
        spec = request.object["spec"]
        if request.operation is Operation.UPDATE:
            for name in {"priority", "preemptionPolicy"} & request.old["spec"].keys():
                spec.setdefault(name, request.old["spec"][name])
            return
        chosen = self._class_of(request)
        computed = "priority admission controller computed {} from the given PriorityClass name"
        if spec.setdefault("priority", chosen["value"]) != chosen["value"]:
            given = f"the integer value of priority ({spec['priority']}) must not be provided in pod spec"
            raise request.forbidden(f"{given}; {computed.format(chosen['value'])}")
        if spec.setdefault("preemptionPolicy", chosen["preemptionPolicy"]) != chosen["preemptionPolicy"]:
            given = (
                f"the string value of PreemptionPolicy ({spec['preemptionPolicy']}) must not be provided in pod spec"
            )
            raise request.forbidden(f"{given}; {computed.format(chosen['preemptionPolicy'])}")

    def validate(self, request: AdmissionRequest) -> None:
        default = self._default() if request.object.get("globalDefault") else None
        if default and not (request.old and meta.name(default) == request.name):
            why = f"PriorityClass {meta.name(default)} is already marked as default. Only one default can exist"
            raise request.forbidden(why)

    def _default(self) -> Object | None:
        defaults = [found for found in self.context.client.list(PRIORITY_CLASSES) if found.get("globalDefault")]
        return min(defaults, key=lambda found: found["value"], default=None)

    def _class_of(self, request: AdmissionRequest) -> Object:
        spec, client = request.object["spec"], self.context.client
        if name := spec.get("priorityClassName"):
            if named := client.find(PRIORITY_CLASSES, ObjectKey("", name)):
                return named
            raise request.forbidden(f"no PriorityClass with name {name} was found")
        if (default := self._default()) is None:
            return NO_CLASS
        spec["priorityClassName"] = meta.name(default)
        return default
