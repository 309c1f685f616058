from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.networking import ingress
from fakecp.kinds.strategy import Strategy, age


def _validate_spec(spec: Object) -> Errors:
    if len(spec.get("controller", "").encode()) > 250:
        yield field.too_long("spec.controller", 250)
    yield from checks.domain_prefixed_path("spec.controller", spec.get("controller", ""))
    if (parameters := spec.get("parameters")) is None:
        return
    yield from ingress.validate_reference("spec.parameters", parameters)
    yield from checks.one_of("spec.parameters", parameters, "scope", ("Cluster", "Namespace"))
    path = "spec.parameters.namespace"
    if parameters["scope"] == "Namespace":
        if "namespace" not in parameters:
            yield field.required(path, "`parameters.scope` is set to 'Namespace'")
        yield from checks.syntax("spec.parameters", parameters, "namespace", names.dns_label)
    elif parameters["scope"] == "Cluster" and "namespace" in parameters:
        yield field.forbidden(path, "`parameters.scope` is set to 'Cluster'")


class IngressClassStrategy(Strategy):
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        if (parameters := obj["spec"].get("parameters")) and parameters["scope"] is None:
            parameters["scope"] = "Cluster"

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from field.immutable("spec.controller", new["spec"].get("controller", ""), old["spec"]["controller"])
        yield from self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        shown = "<none>"
        if parameters := obj["spec"].get("parameters"):
            group = f".{parameters['apiGroup']}" if "apiGroup" in parameters else ""
            shown = f"{parameters['kind']}{group}/{parameters['name']}"
        return [meta.name(obj), obj["spec"]["controller"], shown, age(obj, now)]


STRATEGY = IngressClassStrategy()
