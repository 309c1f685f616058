from collections.abc import Iterator, Sequence

from fakecp.api import field, meta, quantity
from fakecp.api.meta import Object
from fakecp.api.quantity import Quantity
from fakecp.api.resources import LIMIT_RANGES
from fakecp.domain import resource_lists
from fakecp.domain.resource_lists import ResourceList, declared
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

ANNOTATION = "kubernetes.io/limit-ranger"
GROUPS = {"containers": "container", "initContainers": "init container"}


class LimitRanger(Plugin):
    """Give containers the default resources of their namespace, and hold pods and claims to its bounds."""

    rule = Rule({"pods", "pods/resize", "persistentvolumeclaims"}, {Operation.CREATE, Operation.UPDATE})
    subjects = (LIMIT_RANGES,)

    def mutate(self, request: AdmissionRequest) -> None:
        if request.resource.plural == "pods":
            for limits in self._ranges(request):
                _fill_in(request.object, [limit for limit in limits if limit["type"] == "Container"])

    def validate(self, request: AdmissionRequest) -> None:
        for limits in self._ranges(request):
            if problems := [problem for limit in limits for problem in _violations(limit, request.object)]:
                raise request.forbidden(field.aggregate(problems))

    def _ranges(self, request: AdmissionRequest) -> Sequence[list[Object]]:
        is_frozen = request.resource.plural == "pods" and not request.subresource
        if request.old and (is_frozen or meta.is_deleting(request.old)):
            return ()
        return [each["spec"]["limits"] or [] for each in self.context.client.list(LIMIT_RANGES, request.namespace)]


def _fill_in(pod: Object, limits: list[Object]) -> None:
    notes = []
    for group, noun in GROUPS.items():
        for container in pod["spec"].get(group) or ():
            resources = container["resources"]
            for side, source in (("request", "defaultRequest"), ("limit", "default")):
                defaults = {name: amount for limit in limits for name, amount in limit.get(source, {}).items()}
                if added := sorted(defaults.keys() - resources.get(f"{side}s", {}).keys()):
                    resources[f"{side}s"] = defaults | resources.get(f"{side}s", {})
                    notes.append(f"{', '.join(added)} {side} for {noun} {container['name']}")
    if notes:
        pod["metadata"].setdefault("annotations", {})[ANNOTATION] = f"LimitRanger plugin set: {'; '.join(notes)}"


def _violations(limit: Object, obj: Object) -> Iterator[str]:
    if limit["type"] == obj["kind"] == "PersistentVolumeClaim":
        requests = {"request": declared(obj["spec"], "requests")}
        yield from _out_of_bounds(limit, "min", requests)
        yield from _out_of_bounds(limit, "max", requests)
    elif limit["type"] == obj["kind"] == "Pod":
        yield from _of_compute(limit, resource_lists.of_pod(obj, "requests"), resource_lists.of_pod(obj, "limits"))
    elif (limit["type"], obj["kind"]) == ("Container", "Pod"):
        for container in (container for group in GROUPS for container in obj["spec"].get(group) or ()):
            yield from _of_compute(limit, declared(container, "requests"), declared(container, "limits"))


def _of_compute(limit: Object, requests: ResourceList, limits: ResourceList) -> Iterator[str]:
    yield from _out_of_bounds(limit, "min", {"request": requests, "limit": limits})
    yield from _out_of_bounds(limit, "max", {"limit": limits, "request": requests})
    for name, text in limit.get("maxLimitRequestRatio", {}).items():
        rule = f"{name} max limit to request ratio per {limit['type']} is {text}"
        low, high = (side.get(name, Quantity(0)).milli for side in (requests, limits))
        if not low or not high:
            side = "limit" if low else "request"
            yield f"{rule}, but no {side} is specified or {side} is 0"
        elif high / low * 1000 > quantity.parse(text).milli:
            yield f"{rule}, but provided ratio is {high / low:f}"


def _out_of_bounds(limit: Object, bound: str, sides: dict[str, ResourceList]) -> Iterator[str]:
    """The first of the sides has to be stated. Each resource has one complaint at most."""
    required, sign = next(iter(sides)), 1 if bound == "max" else -1
    for name, text in limit.get(bound, {}).items():
        rule, edge = f"{bound}imum {name} usage per {limit['type']} is {text}", quantity.parse(text).milli
        stated = {side: amounts[name] for side, amounts in sides.items() if name in amounts}
        if required not in stated:
            yield f"{rule}.  No {required} is specified"
        elif beyond := next((side for side, amount in stated.items() if (amount.milli - edge) * sign > 0), None):
            yield f"{rule}, but {beyond} is {stated[beyond]}"
