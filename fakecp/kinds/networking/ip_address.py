from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, go_values, metadata
from fakecp.kinds.strategy import Strategy, age


def _canonical_ip(name: str) -> list[str]:
    return [
        error.message.removeprefix(f"Invalid value: {field.quote(name)}: ") for error in addresses.strict_ip("", name)
    ]


class IPAddressStrategy(Strategy):
    name_rule = staticmethod(_canonical_ip)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        path, parent = "spec.parentRef", obj["spec"].get("parentRef")
        if parent is None:
            yield field.required(path)
            return
        yield from checks.syntax(path, parent, "group", names.dns_subdomain)
        for name in ("resource", "name"):
            yield from checks.required_syntax(path, parent, name, names.path_segment)
        yield from checks.syntax(path, parent, "namespace", names.path_segment)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        parents = (
            go_values.internal("networking.v1.ParentReference", obj["spec"].get("parentRef")) for obj in (new, old)
        )
        yield from field.immutable("spec.parentRef", *parents)

    def cells(self, obj: Object, now: float) -> list[Any]:
        parent = obj["spec"]["parentRef"]
        resource = ".".join(filter(None, (parent["resource"], parent.get("group")))).lower()
        return [
            meta.name(obj),
            "/".join(filter(None, (resource, parent.get("namespace"), parent["name"]))),
            age(obj, now),
        ]


STRATEGY = IPAddressStrategy()
