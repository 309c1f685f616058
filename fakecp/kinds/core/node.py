from collections.abc import Iterator
from typing import Any

from fakecp.api import conditions, field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, go_values, metadata
from fakecp.kinds.pod_spec import defaults, resources, scheduling
from fakecp.kinds.strategy import StatusRules, Strategy, age, text_at

ROLE_PREFIX = "node-role.kubernetes.io/"


class NodeStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        if "config" not in old["status"]:
            new["status"].pop("config", None)

    def validate_update(self, new: Object, old: Object) -> Errors:
        return _validate_change(new, old)


class NodeStrategy(Strategy):
    keeps_status_on_create = True
    subresources = {"status": NodeStatusRules()}
    selectable_fields = {"spec.unschedulable": text_at("spec", "unschedulable", absent="false")}

    def default(self, obj: Object) -> None:
        spec, status = obj["spec"], obj["status"]
        if "capacity" in status:
            status.setdefault("allocatable", dict(status["capacity"]))
        defaults.round_up(status.get("capacity"))
        defaults.round_up(status.get("allocatable"))
        # Where the two disagree, the single range wins over the list, since old clients know only that.
        first = spec.get("podCIDRs", [None])[0]
        if "podCIDR" not in spec:
            meta.put(spec, "podCIDR", first)
        elif spec["podCIDR"] != first:
            spec["podCIDRs"] = [spec["podCIDR"]]

    def prepare_create(self, obj: Object) -> None:
        obj["spec"].pop("configSource", None)
        obj["status"].pop("config", None)

    def prepare_update(self, new: Object, old: Object) -> None:
        new["spec"].pop("configSource", None)

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_taints(obj)
        yield from _validate_resources(obj["status"])
        if (swap := meta.dig(obj, "status", "nodeInfo", "swap", "capacity")) is not None and swap <= 0:
            yield field.invalid("status.nodeSwapStatus.capacity", swap, "must be greater than zero")
        ranges = obj["spec"].get("podCIDRs", [])
        for at, text in checks.indexed("spec.podCIDRs", ranges):
            yield from addresses.cidr(at, text)
        if len(ranges) > 1:
            yield from _validate_dual_stack(ranges)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from _validate_change(new, old)

    def create_warnings(self, obj: Object) -> Iterator[str]:
        if "externalID" in obj["spec"]:
            yield "spec.externalID: this field is deprecated, and is unused by Kubernetes"
        for at, text in checks.each("spec", obj["spec"], "podCIDRs"):
            yield from addresses.cidr_warnings(at, text)

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        return self.create_warnings(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        ready = conditions.find(conditions.of(obj), "Ready")
        state = "Unknown" if ready is None else "Ready" if ready["status"] == "True" else "NotReady"
        roles = {label.removeprefix(ROLE_PREFIX) for label in meta.labels(obj) if label.startswith(ROLE_PREFIX)}
        roles.add(meta.labels(obj).get("kubernetes.io/role", ""))
        by_type = {address["type"]: address["address"] for address in reversed(obj["status"].get("addresses", ()))}
        info = obj["status"]["nodeInfo"]
        return [
            meta.name(obj),
            state + (",SchedulingDisabled" if obj["spec"].get("unschedulable") else ""),
            ",".join(sorted(roles - {""})) or "<none>",
            age(obj, now),
            info["kubeletVersion"],
            *(by_type.get(kind, "<none>") for kind in ("InternalIP", "ExternalIP")),
            *(info[name] or "<unknown>" for name in ("osImage", "kernelVersion", "containerRuntimeVersion")),
        ]


def _validate_dual_stack(ranges: list[str]) -> Errors:
    networks = [addresses.parse_cidr(text) for text in ranges]
    if None in networks:
        problem = f"invalid CIDR[{networks.index(None)}]: <nil> (invalid CIDR address: {ranges[networks.index(None)]})"
        message = f"Internal error: invalid PodCIDRs. failed to check with dual stack with error:{problem}"
        yield field.FieldError("InternalError", "spec.podCIDRs", message)
    if sorted(network.version if network else 0 for network in networks) != [4, 6]:
        yield field.invalid("spec.podCIDRs", ranges, "may specify no more than one CIDR for each IP family")


def _validate_taints(node: Object) -> Errors:
    seen = set()
    # Upstream reports them under metadata, where they once were an annotation.
    for at, taint in checks.each("metadata", node["spec"], "taints"):
        yield from checks.syntax(at, taint, "key", names.qualified_name)
        if problems := names.label_value(taint.get("value", "")):
            yield field.invalid(f"{at}.value", taint["value"], ";".join(problems))
        yield from checks.required_one_of(at, taint, "effect", scheduling.TAINT_EFFECTS)
        if (taint["key"], taint["effect"]) in seen:
            shown = go_values.internal("core.v1.Taint", taint)
            yield field.duplicate(at, shown, "taints must be unique by key and effect pair")
        seen.add((taint["key"], taint["effect"]))


def _validate_resources(status: Object) -> Errors:
    for side in ("capacity", "allocatable"):
        for name, text in status.get(side, {}).items():
            yield from resources.validate_amount(f"status.{side}.{name}", name, text)


def _validate_change(new: Object, old: Object) -> Errors:
    yield from metadata.validate_update(new, old)
    yield from _validate_resources(new["status"])
    listed = new["status"].get("addresses", [])
    for index, address in enumerate(listed):
        if address in listed[:index]:
            yield field.duplicate(f"status.addresses[{index}]", go_values.internal("core.v1.NodeAddress", address))
    spec, before = new["spec"], old["spec"]
    if ranges := before.get("podCIDRs"):
        asked = spec.get("podCIDRs", [])
        for _ in range(1 if len(asked) != len(ranges) else sum(map(str.__ne__, asked, ranges))):
            yield field.forbidden("spec.podCIDRs", 'node updates may not change podCIDR except from "" to valid')
    if before.get("providerID", spec.get("providerID")) != spec.get("providerID"):
        yield field.forbidden("spec.providerID", 'node updates may not change providerID except from "" to valid')
    yield from _validate_taints(new)
    if before.get("externalID") != spec.get("externalID"):
        yield field.forbidden("spec.externalID", "may not be updated")


STRATEGY = NodeStrategy()
