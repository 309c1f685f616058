"""Validation of how a container uses the pod's volumes."""

from collections.abc import Mapping

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks


def validate_mounts(path: str, container: Object, volumes: Mapping[str, Object]) -> Errors:
    devices = {device["name"]: device["devicePath"] for device in container.get("volumeDevices", ())}
    taken = set()
    for at, mount in checks.indexed(path, container["volumeMounts"]):
        name, where = mount["name"], mount["mountPath"]
        if name not in volumes:
            yield from checks.present(at, mount, "name")
            yield field.not_found(f"{at}.name", name)
        yield from checks.present(at, mount, "mountPath")
        if where in taken:
            yield field.invalid(f"{at}.mountPath", where, "must be unique")
        taken.add(where)
        if name in devices:
            yield field.invalid(f"{at}.name", name, "must not already exist in volumeDevices")
        if where in devices.values():
            yield field.invalid(f"{at}.mountPath", where, "must not already exist as a path in volumeDevices")
        if "subPath" in mount:
            yield from checks.descending_path(f"{path}.subPath", mount["subPath"])
        if (expression := mount.get("subPathExpr")) is not None:
            if "subPath" in mount:
                yield field.invalid(f"{at}.subPathExpr", expression, "subPathExpr and subPath are mutually exclusive")
            yield from checks.descending_path(f"{path}.subPathExpr", expression)
        if "mountPropagation" in mount or "recursiveReadOnly" in mount:
            yield from _validate_options(path, mount, bool(meta.dig(container, "securityContext", "privileged")))


def _validate_options(path: str, mount: Object, privileged: bool) -> Errors:
    propagation = mount.get("mountPropagation", "None")
    yield from checks.one_of(path, mount, "mountPropagation", ("Bidirectional", "HostToContainer", "None"))
    if propagation == "Bidirectional" and not privileged:
        detail = "Bidirectional mount propagation is available only to privileged containers"
        yield field.forbidden(f"{path}.mountPropagation", detail)
    yield from checks.one_of(path, mount, "recursiveReadOnly", ("Disabled", "Enabled", "IfPossible"))
    if mount.get("recursiveReadOnly") in ("Enabled", "IfPossible"):
        at = f"{path}.recursiveReadOnly"
        if not mount.get("readOnly"):
            yield field.forbidden(at, "may only be specified when readOnly is true")
        if propagation != "None":
            yield field.forbidden(at, "may only be specified when mountPropagation is None or not specified")


def validate_devices(path: str, container: Object, volumes: Mapping[str, Object]) -> Errors:
    mounts = {mount["name"]: mount["mountPath"] for mount in container.get("volumeMounts", ())}
    used_names, used_paths = set(), set()
    for at, device in checks.indexed(path, container["volumeDevices"]):
        name, where = device["name"], device["devicePath"]
        yield from checks.present(at, device, "name")
        if name and name in used_names:
            yield field.invalid(f"{at}.name", name, "must be unique")
        used_names.add(name)
        if name not in volumes:
            yield field.not_found(f"{at}.name", name)
        elif volumes[name].keys().isdisjoint(("persistentVolumeClaim", "ephemeral")):
            detail = "can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode"
            yield field.invalid(f"{at}.name", name, detail)
        yield from checks.present(at, device, "devicePath")
        if ".." in where.split("/"):
            yield field.invalid(f"{at}.devicePath", where, "can not contain backsteps ('..')")
        elif where in used_paths:
            yield field.invalid(f"{at}.devicePath", where, "must be unique")
        used_paths.add(where)
        if name in mounts:
            yield field.invalid(f"{at}.name", name, "must not already exist in volumeMounts")
        if where in mounts.values():
            yield field.invalid(f"{at}.devicePath", where, "must not already exist as a path in volumeMounts")
