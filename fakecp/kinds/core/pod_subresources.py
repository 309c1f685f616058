"""The subresources through which a pod's spec can change: `ephemeralcontainers` and `resize`."""

from fakecp.api import field, meta, quantity
from fakecp.api.field import Errors, quote
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.kinds import checks, go_values
from fakecp.kinds.core import pod_rules
from fakecp.kinds.pod_spec import annotations, defaults, disabled
from fakecp.kinds.strategy import UpdateRules
from fakecp.schema import equality, releases

_GROUPS = ("containers", "initContainers")


def _keep_all_but(new: Object, old: Object, spec: Object) -> None:
    meta.carry_over(old["metadata"], new["metadata"], "labels", "annotations", "finalizers", "ownerReferences")
    meta.carry_over(old["metadata"], new["metadata"], "deletionTimestamp", "selfLink")
    new["spec"], new["status"] = spec, old["status"]


class EphemeralContainerRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        disabled.drop_from_spec(new["spec"])
        spec = dict(old["spec"])
        meta.carry_over(new["spec"], spec, "ephemeralContainers")
        _keep_all_but(new, old, spec)

    def validate_update(self, new: Object, old: Object) -> Errors:
        if pods.is_mirror(old):
            yield field.forbidden(checks.NOWHERE, "static pods do not support ephemeral containers")
            return
        yield from super().validate_update(new, old)
        yield from pod_rules.validate(new)
        yield from annotations.validate_update(new, old)
        by_name = {container["name"]: container for container in new["spec"].get("ephemeralContainers", ())}
        for before in old["spec"].get("ephemeralContainers", ()):
            now, subject = by_name.get(before["name"]), f"existing ephemeral containers {quote(before['name'])}"
            if now is None:
                yield field.forbidden("spec.ephemeralContainers", f"{subject} may not be removed\n")
            elif not equality.same("core.v1.EphemeralContainer", now, before):
                change = go_values.difference("core.v1.EphemeralContainer", before, now)
                yield field.forbidden("spec.ephemeralContainers", f"{subject} may not be changed\n{change}")


class ResizeRules(UpdateRules):
    def prepare_update(self, new: Object, old: Object) -> None:
        disabled.drop_from_spec(new["spec"])
        if any(len(_names(new, group)) != len(_names(old, group)) for group in _GROUPS):
            return
        spec = dict(old["spec"])
        for group in (group for group in _GROUPS if group in spec):
            resized = new["spec"][group]
            if _names(new, group) == _names(old, group):
                resized = [dict(container) for container in spec[group]]
                for container, asked in zip(resized, new["spec"][group], strict=True):
                    meta.carry_over(asked, container, "resources", "resizePolicy")
            spec[group] = resized
        _keep_all_but(new, old, spec)

    def validate_update(self, new: Object, old: Object) -> Errors:
        if obstacle := _obstacle(new, old):
            yield field.forbidden(checks.NOWHERE, obstacle)
            return
        problems = [*super().validate_update(new, old), *pod_rules.validate(new)]
        if old["status"].get("qosClass", pods.qos_class(old)) != pods.qos_class(new):
            detail = "Pod QOS Class may not change as a result of resizing"
            problems.append(field.invalid("spec", new["status"].get("qosClass", ""), detail))
        running = [one for one in old["status"].get("containerStatuses", ()) if "running" in one["state"]]
        if running and "resources" not in running[0]:
            problems.append(field.forbidden("spec", "Pod running on node without support for resize"))
        if reordered := list(_validate_order(new, old)):
            yield from problems + reordered
            return
        problems += _validate_containers(new["spec"], old["spec"])
        yield from problems


def _names(pod: Object, group: str) -> list[str]:
    return [container["name"] for container in pod["spec"].get(group) or ()]


def _obstacle(new: Object, old: Object) -> str | None:
    if any(meta.dig(pod, "spec", "resources", side) for pod in (new, old) for side in defaults.SIDES):
        return "pods with pod-level resources cannot be resized"
    if pods.is_mirror(old):
        return "static pods cannot be resized"
    return "windows pods cannot be resized" if meta.dig(old, "spec", "os", "name") == "windows" else None


def _validate_order(new: Object, old: Object) -> Errors:
    for group in _GROUPS:
        now, before = _names(new, group), _names(old, group)
        if len(now) != len(before):
            yield field.forbidden(f"spec.{group}", f"{group} may not be added or removed on resize")
            continue
        for index in (index for index, name in enumerate(now) if name != before[index]):
            yield field.forbidden(f"spec.{group}[{index}].name", f"{group} may not be renamed or reordered on resize")


def _validate_containers(new: Object, old: Object) -> Errors:
    pairs = {group: list(zip(checks.each("spec", new, group), old.get(group, ()), strict=True)) for group in _GROUPS}
    sidecars = [pair for pair in pairs["initContainers"] if pods.is_sidecar(pair[1])]
    for (at, container), before in sidecars + pairs["containers"]:
        for side in ("requests", "limits"):
            if not before["resources"].get(side, {}).keys() <= container["resources"].get(side, {}).keys():
                yield field.forbidden(f"{at}.resources.{side}", f"resource {side} cannot be removed")
        if releases.has("a memory limit shrinks only with a restart"):
            yield from _validate_memory_limit(f"{at}.resources.limits[memory]", container, before)
    for (_, container), before in pairs["containers"]:
        if not equality.same("core.v1.Container", _unresized(container, before), before):
            yield field.forbidden("spec", "only cpu and memory resources are mutable")
    for (_, container), before in pairs["initContainers"]:
        if not pods.is_sidecar(container):
            if not equality.same("core.v1.Container", container, before):
                yield field.forbidden("spec", "resources for non-sidecar init containers are immutable")
        elif not equality.same("core.v1.Container", _unresized(container, before), before):
            yield field.forbidden("spec", "only cpu and memory resources for sidecar containers are mutable")


def _validate_memory_limit(path: str, container: Object, before: Object) -> Errors:
    new, old = (meta.dig(each, "resources", "limits", "memory") for each in (container, before))
    restarts = {"resourceName": "memory", "restartPolicy": "RestartContainer"} in container.get("resizePolicy", ())
    if new and not restarts and (not old or quantity.parse(new).nanos < quantity.parse(old).nanos):
        change = "decreased" if old else "added"
        yield field.forbidden(path, f"memory limits cannot be {change} unless resizePolicy is RestartContainer")


def _unresized(container: Object, before: Object) -> Object:
    """With its old CPU and memory. Upstream loses the claims here, and does not look at a side that is new."""
    resources = {}
    for side in before["resources"].keys() & defaults.SIDES:
        resources[side] = dict(container["resources"].get(side, {}))
        meta.carry_over(before["resources"][side], resources[side], "cpu", "memory")
    return container | {"resources": resources}
