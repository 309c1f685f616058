from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, metadata
from fakecp.kinds.status_only import StatusOnlyRules
from fakecp.kinds.strategy import Strategy, age


def _validate_spec(spec: Object) -> Errors:
    cidrs = spec.get("cidrs", [])
    if not cidrs:
        yield field.required("spec.cidrs", "at least one CIDR required")
    elif len(cidrs) > 2:
        yield field.invalid("spec.cidrs", {"CIDRs": cidrs}, "may only hold up to 2 values")
    else:
        for at, text in checks.each("spec", spec, "cidrs"):
            yield from addresses.strict_cidr(at, text)
        if [network.version for network in map(addresses.parse_cidr, cidrs) if network] in ([4, 4], [6, 6]):
            detail = "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64"
            yield field.invalid("spec.cidrs", cidrs, detail)


class ServiceCIDRStrategy(Strategy):
    keeps_status_on_create = True
    subresources = {"status": StatusOnlyRules()}

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        """The one change allowed is to add the other family."""
        yield from metadata.validate_update(new, old)
        after, before = new["spec"].get("cidrs", []), old["spec"]["cidrs"]
        if not len(before) <= len(after) <= 2:
            yield field.invalid("spec.cidrs", after or None, field.IMMUTABLE)
            return
        for index, former in enumerate(before):
            yield from field.immutable(f"spec.cidrs[{index}]", after[index], former)
        if len(after) > len(before):
            yield from _validate_spec(new["spec"])

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), ",".join(obj["spec"]["cidrs"]), age(obj, now)]


STRATEGY = ServiceCIDRStrategy()
