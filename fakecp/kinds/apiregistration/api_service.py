from typing import Any

from fakecp.api import conditions, field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, metadata
from fakecp.kinds.status_only import StatusOnlyRules
from fakecp.kinds.strategy import Strategy, age


def _validate_target(spec: Object) -> Errors:
    bundle, insecure = spec.get("caBundle"), spec.get("insecureSkipTLSVerify")
    if (service := spec.get("service")) is None:
        if bundle:
            size = len(bundle.rstrip("=")) * 3 // 4
            yield field.invalid("spec.caBundle", f"{size} bytes", "local APIs may not have a caBundle")
        if insecure:
            yield field.invalid("spec.insecureSkipTLSVerify", True, "local APIs may not have insecureSkipTLSVerify")
        return
    yield from checks.present("spec.service", service, "namespace", "name")
    for problem in names.port_number(service["port"]):
        yield field.invalid("spec.service.port", service["port"], f"port is not valid: {problem}")
    if bundle and insecure:
        yield field.invalid("spec.insecureSkipTLSVerify", True, "may not be true if caBundle is present")


class APIServiceStatusRules(StatusOnlyRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        for at, condition in checks.each("status", new["status"], "conditions"):
            yield from checks.one_of(at, condition, "status", ("True", "False", "Unknown"))


class APIServiceStrategy(Strategy):
    unconditional_update = False
    subresources = {"status": APIServiceStatusRules()}

    def default(self, obj: Object) -> None:
        if "service" in obj["spec"]:
            obj["spec"]["service"].setdefault("port", 443)

    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        group, version = spec.get("group", ""), spec.get("version", "")
        mismatch = [f'must be `spec.version+"."+spec.group`: {field.quote(f"{version}.{group}")}']
        yield from metadata.validate(
            obj, lambda name: names.path_segment(name) or mismatch * (name != f"{version}.{group}")
        )
        if not group and version != "v1":
            yield field.required("spec.group", "only v1 may have an empty group and it better be legacy kube")
        yield from checks.syntax("spec", spec, "group", names.dns_subdomain)
        yield from field.each_invalid("spec.version", version, names.dns_1035_label(version))
        for name, limit in (("groupPriorityMinimum", 20000), ("versionPriority", 1000)):
            if not 0 < spec[name] <= limit:
                yield field.invalid(f"spec.{name}", spec[name], f"must be positive and less than {limit}")
        yield from _validate_target(spec)

    def cells(self, obj: Object, now: float) -> list[Any]:
        service, available = obj["spec"].get("service"), conditions.find(conditions.of(obj), "Available")
        state = available["status"] if available else "Unknown"
        if available and state != "True" and "reason" in available:
            state += f" ({available['reason']})"
        return [
            meta.name(obj),
            f"{service['namespace']}/{service['name']}" if service else "Local",
            state,
            age(obj, now),
        ]


STRATEGY = APIServiceStrategy()
