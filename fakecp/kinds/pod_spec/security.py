"""Validation of the security contexts of a pod and its containers."""

import re

from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values
from fakecp.kinds.pod_spec import windows

PROFILE_TYPES = ("Localhost", "RuntimeDefault", "Unconfined")
_SYSCTL_PART = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
_SYSCTL = rf"^({_SYSCTL_PART}[\./])*{_SYSCTL_PART}$"
_IPC_SYSCTL = r"kernel\.(sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)|fs\.mqueue\..*"


def validate_container(path: str, context: Object, spec: Object) -> Errors:
    yield from _validate_ids(path, context, "runAsUser", "runAsGroup")
    yield from checks.one_of(path, context, "procMount", ("Default", "Unmasked"))
    if context.get("procMount") == "Unmasked" and spec.get("hostUsers", True):
        yield field.invalid(f"{path}.procMount", "Unmasked", "`hostUsers` must be false to use `Unmasked`")
    yield from _validate_seccomp(f"{path}.seccompProfile", context.get("seccompProfile"))
    if context.get("allowPrivilegeEscalation") is False:
        conflicts = ["`privileged` to true"] if context.get("privileged") else []
        added = context.get("capabilities", {}).get("add", [])
        for conflict in conflicts + ["`capabilities.Add` CAP_SYS_ADMIN"] * added.count("CAP_SYS_ADMIN"):
            shown = go_values.internal("core.v1.SecurityContext", context)
            yield field.invalid(path, shown, f"cannot set `allowPrivilegeEscalation` to false and {conflict}")
    yield from windows.validate_options(f"{path}.windowsOptions", context.get("windowsOptions", {}))
    yield from _validate_app_armor(f"{path}.appArmorProfile", context.get("appArmorProfile"))


def validate_pod(spec_path: str, spec: Object) -> Errors:
    path, context = f"{spec_path}.securityContext", spec["securityContext"]
    yield from _validate_ids(path, context, "fsGroup", "runAsUser", "runAsGroup")
    for at, group in checks.each(path, context, "supplementalGroups"):
        yield from checks.between(at, group, 0, checks.MAX_INT32)
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        detail = "ShareProcessNamespace and HostPID cannot both be enabled"
        yield field.invalid(f"{path}.shareProcessNamespace", True, detail)
    yield from _validate_sysctls(f"{path}.sysctls", context.get("sysctls", []), spec)
    yield from checks.one_of(path, context, "fsGroupChangePolicy", ("Always", "OnRootMismatch"))
    yield from _validate_seccomp(f"{path}.seccompProfile", context.get("seccompProfile"))
    yield from windows.validate_options(f"{path}.windowsOptions", context.get("windowsOptions", {}))
    yield from _validate_app_armor(f"{path}.appArmorProfile", context.get("appArmorProfile"))
    yield from checks.one_of(path, context, "supplementalGroupsPolicy", ("Merge", "Strict"))
    yield from checks.one_of(path, context, "seLinuxChangePolicy", ("Recursive",))


def _validate_ids(path: str, context: Object, *keys: str) -> Errors:
    for key in keys:
        yield from checks.between(f"{path}.{key}", context.get(key), 0, checks.MAX_INT32)


def _validate_sysctls(path: str, sysctls: list[Object], spec: Object) -> Errors:
    seen = set()
    for item, sysctl in checks.indexed(path, sysctls):
        at, name = f"{item}.name", sysctl["name"]
        if not name:
            yield field.required(at)
        elif len(name) > 253 or not re.fullmatch(_SYSCTL, name):
            yield field.invalid(at, name, f"must have at most 253 characters and match regex {_SYSCTL}")
        elif name in seen:
            yield field.duplicate(at, name)
        seen.add(name)
        dotted = name.translate(str.maketrans("./", "/.")) if re.match("[^./]*/", name) else name
        if spec.get("hostNetwork") and dotted.startswith("net."):
            yield field.invalid(at, name, "may not be specified when 'hostNetwork' is true")
        elif spec.get("hostIPC") and re.fullmatch(_IPC_SYSCTL, dotted):
            yield field.invalid(at, name, "may not be specified when 'hostIPC' is true")


def _validate_seccomp(path: str, profile: Object | None) -> Errors:
    if profile is None:
        return
    at, file = f"{path}.localhostProfile", profile.get("localhostProfile")
    yield from checks.required_one_of(
        path, profile, "type", PROFILE_TYPES, "type is required when seccompProfile is set"
    )
    if profile["type"] != "Localhost":
        if file is not None:
            shown = go_values.internal("core.v1.SeccompProfile", profile)
            yield field.invalid(at, shown, "can only be set when seccomp type is Localhost")
    elif file is None:
        yield field.required(at, "must be set when seccomp type is Localhost")
    else:
        yield from checks.descending_path(at, file)


def _validate_app_armor(path: str, profile: Object | None) -> Errors:
    if profile is None:
        return
    at, name = f"{path}.localhostProfile", profile.get("localhostProfile")
    yield from checks.required_one_of(
        path, profile, "type", PROFILE_TYPES, "type is required when appArmorProfile is set"
    )
    if profile["type"] != "Localhost":
        if name is not None and profile["type"] in PROFILE_TYPES:
            yield field.invalid(at, name, "can only be set when AppArmor type is Localhost")
    elif not name:
        yield field.required(at, "must be set when AppArmor type is Localhost")
    else:
        if name != name.strip():
            yield field.invalid(at, name, "must not be padded with whitespace")
        if len(name.encode()) > 4095:
            yield field.too_long(at, 4095)
