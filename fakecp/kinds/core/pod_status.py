"""The `status` subresource of a pod."""

from collections.abc import Collection, Iterator

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import addresses, checks, go_values
from fakecp.kinds.pod_spec import annotations, defaults, disabled
from fakecp.kinds.strategy import StatusRules

_STATUS_LISTS = ("containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses")


def default(status: Object) -> None:
    """Where the two disagree, the single address wins over the list, since old clients know only that."""
    first = status["podIPs"][0]["ip"] if "podIPs" in status else None
    if "podIP" not in status:
        meta.put(status, "podIP", first)
    elif status["podIP"] != first:
        status["podIPs"] = [{"ip": status["podIP"]}]
    for group in _STATUS_LISTS:
        for container in status.get(group, ()):
            for amounts in (
                container.get("allocatedResources"),
                *map(container.get("resources", {}).get, defaults.SIDES),
            ):
                defaults.round_up(amounts)


class PodStatusRules(StatusRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        meta.carry_over(old["metadata"], new["metadata"], "ownerReferences", "deletionTimestamp")
        status = new["status"]
        # Older kubelets leave these out.
        meta.carry_over(
            old["status"], status, *(key for key in ("qosClass", "observedGeneration") if key not in status)
        )
        earlier: dict[str, list[int]] = {}
        for condition in old["status"].get("conditions", ()):
            earlier.setdefault(condition["type"], []).append(condition.get("observedGeneration", 0))
        for condition in status.get("conditions", ()):
            generation = earlier[condition["type"]].pop(0) if earlier.get(condition["type"]) else 0
            meta.put(condition, "observedGeneration", condition.get("observedGeneration") or generation)
        disabled.drop_from_status(status)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from annotations.validate_update(new, old)
        status, before = new["status"], old["status"]
        for at, condition in checks.each("status", status, "conditions"):
            yield from checks.non_negative(at, condition, "observedGeneration")
            yield from field.each_invalid(f"{at}.Type", condition["type"], names.qualified_name(condition["type"]))
        if status.get("nominatedNodeName") != before.get("nominatedNodeName"):
            yield from checks.syntax("status", status, "nominatedNodeName", names.dns_subdomain)
        yield from checks.non_negative("status", status, "observedGeneration")
        yield from field.immutable("status.qosClass", status.get("qosClass", ""), before.get("qosClass", ""))
        yield from _validate_restarts(new, old)
        yield from _validate_claims(new)
        yield from _validate_addresses(status, "podIPs")
        if "hostIPs" in status and (first := status["hostIPs"][0]["ip"]) != status.get("hostIP", ""):
            yield field.invalid("status.hostIPs[0].ip", first, "must be equal to `hostIP`")
        yield from _validate_addresses(status, "hostIPs")
        for group in _STATUS_LISTS:
            yield from _validate_users(new, group)

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        for group in ("podIPs", "hostIPs"):
            for at, address in checks.each("status", new["status"], group):
                yield from addresses.ip_warnings(f"{at}.ip", address["ip"])


def _validate_restarts(new: Object, old: Object) -> Errors:
    policy = old["spec"]["restartPolicy"]
    if policy != "Always":
        sidecars = [one["name"] for one in old["spec"].get("initContainers", ()) if pods.is_sidecar(one)]
        yield from _validate_stay_ended(new, old, "containerStatuses", policy)
        yield from _validate_stay_ended(new, old, "initContainerStatuses", policy, sidecars)
    yield from _validate_stay_ended(new, old, "ephemeralContainerStatuses", "Never")


def _validate_stay_ended(new: Object, old: Object, group: str, policy: str, spared: Collection[str] = ()) -> Errors:
    for at, before in checks.each("status", old["status"], group):
        ended = before["state"].get("terminated")
        if ended is None or (ended["exitCode"] and policy == "OnFailure") or before["name"] in spared:
            continue
        for container in new["status"].get(group, ()):
            if container["name"] == before["name"] and "terminated" not in container["state"]:
                yield field.forbidden(f"{at}.state", "may not be transitioned to non-terminated state")


def _validate_claims(pod: Object) -> Errors:
    seen: set[str] = set()
    for at, claim in checks.each("status", pod["status"], "resourceClaimStatuses"):
        if all(known["name"] != claim["name"] for known in pod["spec"].get("resourceClaims", ())):
            yield field.invalid(f"{at}.name", claim["name"], "must match the name of an entry in `spec.resourceClaims`")
        yield from checks.repeated(f"{at}.name", claim["name"], seen)
        if (name := claim.get("resourceClaimName")) is not None:
            yield from field.each_invalid(f"{at}.name", name, names.dns_subdomain(name))


def _validate_addresses(status: Object, group: str) -> Errors:
    listed = status.get(group, [])
    for at, address in checks.each("status", status, group):
        yield from addresses.ip(at, address["ip"])
    if len(listed) > 1:
        shown = go_values.internal("core.v1.PodIP", listed)
        texts = [address["ip"] for address in listed]
        if unreadable := [text for text in texts if not addresses.family(text)]:
            problem = (
                f"failed to check for dual stack with error:invalid IP[{texts.index(unreadable[0])}]: {unreadable[0]}"
            )
            yield field.FieldError("InternalError", f"status.{group}", f"Internal error: {problem}")
        if sorted(map(addresses.family, texts)) != ["IPv4", "IPv6"]:
            yield field.invalid(f"status.{group}", shown, "may specify no more than one IP for each IP family")


def _validate_users(pod: Object, group: str) -> Errors:
    for where, container in checks.each("status", pod["status"], group):
        at, user = f"{where}.user.linux", container.get("user", {}).get("linux")
        if user is None:
            continue
        if meta.dig(pod, "spec", "os", "name") == "windows":
            yield field.forbidden(at, "cannot be set for a windows pod")
            continue
        groups = checks.each(at, user, "supplementalGroups")
        for path, number in ((f"{at}.uid", user["uid"]), (f"{at}.gid", user["gid"]), *groups):
            yield from checks.between(path, number, 0, checks.MAX_INT32)
