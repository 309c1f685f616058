"""What a scheduler and a driver may write about a ResourceClaim."""

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import addresses, checks, go_values
from fakecp.kinds.pod_spec import node_selector
from fakecp.kinds.resource import device_claim, devices
from fakecp.kinds.status_only import StatusOnlyRules

_DISABLED = ("shareID", "consumedCapacity")
_SHOWN_IDENTITY: Object = {"Driver": {}, "Pool": {}, "Device": {}, "ShareID": {}}
"""Upstream keeps the parts in a form that has no JSON."""


def _results(status: Object) -> list[Object]:
    return meta.dig(status, "allocation", "devices", "results") or []


def _identity(device: Object) -> tuple[str, ...]:
    return device["driver"], device["pool"], device["device"]


def _validate_device(path: str, device: Object) -> Errors:
    yield from checks.driver_name(f"{path}.driver", device["driver"])
    yield from devices.pool_name(f"{path}.pool", device["pool"])
    yield from checks.syntax(path, device, "device", names.dns_label)


def _validate_allocation(allocation: Object, spec: Object) -> Errors:
    path, requests = "status.allocation.devices", device_claim.Requests(spec)

    def result(at: str, entry: Object) -> Errors:
        yield from requests.validate_name(f"{at}.request", entry["request"])
        yield from _validate_device(at, entry)

    def configuration(at: str, entry: Object) -> Errors:
        yield from checks.required_one_of(at, entry, "source", ("FromClaim", "FromClass"))
        yield from requests.validate_configuration(at, entry)

    yield from devices.items(path, allocation["devices"], "results", result)
    yield from devices.items(path, allocation["devices"], "config", configuration, 2 * devices.MAX_ITEMS)
    if "nodeSelector" in allocation:
        yield from node_selector.validate("status.allocation.nodeSelector", allocation["nodeSelector"])


def _validate_reports(status: Object) -> Errors:
    allocated = set(map(_identity, _results(status)))
    for at, report in checks.each("status", status, "devices"):
        yield from _validate_device(at, report)
        if _identity(report) not in allocated:
            yield field.invalid(at, _SHOWN_IDENTITY, "must be an allocated device in the claim")
        if (count := len(report["conditions"] or ())) > 8:
            yield field.too_many(f"{at}.conditions", count, 8)
        yield from checks.conditions(at, report)
        if "data" in report:
            yield from devices.driver_data(f"{at}.data", report["data"])
        path, network = f"{at}.networkData", report.get("networkData", {})
        for name, limit in (("interfaceName", 256), ("hardwareAddress", 128)):
            yield from devices.at_most(f"{path}.{name}", network.get(name, ""), limit)
        yield from devices.items(path, network, "ips", addresses.interface_address, 16)
        yield from devices.unique(path, network, "ips")
    seen = set()
    for at, report in checks.each("status", status, "devices"):
        if _identity(report) in seen:
            yield field.duplicate(f"{at}.deviceID", _SHOWN_IDENTITY)
        seen.add(_identity(report))


class ClaimStatusRules(StatusOnlyRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        """A device's report goes when its allocation does."""
        super().prepare_update(new, old)
        status = new["status"]
        for device in (*_results(status), *status.get("devices", ())):
            meta.carry_over({}, device, *_DISABLED, "bindingConditions", "bindingFailureConditions")
        status.get("allocation", {}).pop("allocationTimestamp", None)
        freed = set(map(_identity, _results(old["status"]))) - set(map(_identity, _results(status)))
        meta.put(status, "devices", [report for report in status.get("devices", ()) if _identity(report) not in freed])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        status, before = new["status"], old["status"]
        yield from devices.items(
            "status", status, "reservedFor", lambda at, user: checks.present(at, user, "resource", "name", "uid"), 256
        )
        yield from devices.unique("status", status, "reservedFor", "uid")
        yield from _validate_reports(status)
        if "reservedFor" in status and "allocation" not in status:
            yield field.forbidden("status.reservedFor", "may not be specified when `allocated` is not set")
        elif meta.is_deleting(new) and any(
            u not in before.get("reservedFor", ()) for u in status.get("reservedFor", ())
        ):
            detail = "new entries may not be added while `deallocationRequested` or `deletionTimestamp` are set"
            yield field.forbidden("status.reservedFor", detail)
        if "allocation" in status and "allocation" in before:
            shown = (go_values.internal("resource.v1.AllocationResult", one["allocation"]) for one in (status, before))
            yield from field.immutable("status.allocation", *shown)
        elif "allocation" in status:
            yield from _validate_allocation(status["allocation"], new["spec"])
