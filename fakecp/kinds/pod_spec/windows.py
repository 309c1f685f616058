"""What a pod may say about Windows, and what it may not say once it has named its operating system."""

import re

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

_LINUX_POD_FIELDS = """securityContext.appArmorProfile securityContext.seLinuxOptions hostUsers hostPID hostIPC
    securityContext.seccompProfile securityContext.fsGroup securityContext.fsGroupChangePolicy securityContext.sysctls
    shareProcessNamespace securityContext.runAsUser securityContext.runAsGroup securityContext.supplementalGroups
    securityContext.supplementalGroupsPolicy securityContext.seLinuxChangePolicy"""
_LINUX_CONTAINER_FIELDS = """appArmorProfile seLinuxOptions seccompProfile capabilities readOnlyRootFilesystem
    privileged allowPrivilegeEscalation procMount runAsUser runAsGroup"""
_SYSTEMS = ("linux", "windows")
_NET_BIOS = r'[^\\/:\*\?"<>|\.][^\\/:\*\?"<>|]{0,14}'
_DNS_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_USER_SYMBOLS = '"/\\:;|=,+*?<>@[]'
_MAX_CREDENTIAL_BYTES = 64 * 1024

Containers = list[tuple[str, Object]]


def validate_os(path: str, spec: Object, containers: Containers) -> Errors:
    if not spec["os"]["name"]:
        yield field.required(f"{path}.os.name")
    elif spec["os"]["name"] not in _SYSTEMS:
        yield field.not_supported(f"{path}.os", spec["os"]["name"], _SYSTEMS)
    elif spec["os"]["name"] == "linux":
        for at, holder in ((path, spec), *containers):
            if "windowsOptions" in holder.get("securityContext", ()):
                detail = "windows options cannot be set for a linux pod"
                yield field.forbidden(f"{at}.securityContext.windowsOptions", detail)
    else:
        found = [f"{path}.{name}" for name in _LINUX_POD_FIELDS.split() if meta.dig(spec, *name.split(".")) is not None]
        for at, container in containers:
            context = container.get("securityContext", ())
            found += [f"{at}.securityContext.{name}" for name in _LINUX_CONTAINER_FIELDS.split() if name in context]
        yield from (field.forbidden(at, "cannot be set for a windows pod") for at in found)


def validate_host_process(path: str, spec: Object, containers: Containers) -> Errors:
    setting = ("securityContext", "windowsOptions", "hostProcess")
    of_pod, count = meta.dig(spec, *setting), 0
    for at, container in containers:
        own = meta.dig(container, *setting)
        if None not in (own, of_pod) and own != of_pod:
            detail = f"pod hostProcess value must be identical if both are specified, was {field.render(of_pod)}"
            yield field.invalid(".".join((at, *setting)), own, detail)
        count += bool(of_pod if own is None else own)
    if 0 < count < len(containers):
        detail = "If pod contains any hostProcess containers then all containers must be HostProcess containers"
        yield field.invalid(path, "", detail)
    if count and not spec.get("hostNetwork"):
        detail = "hostNetwork must be true if pod contains any hostProcess containers"
        yield field.invalid(f"{path}.hostNetwork", False, detail)


def validate_options(path: str, options: Object) -> Errors:
    yield from checks.syntax(path, options, "gmsaCredentialSpecName", names.dns_subdomain)
    yield from checks.syntax(path, options, "gmsaCredentialSpec", _credential)
    yield from checks.syntax(path, options, "runAsUserName", _user_name)


def _credential(value: str) -> list[str]:
    if len(value.encode()) > _MAX_CREDENTIAL_BYTES:
        return ["gmsaCredentialSpec size must be under 64 KiB"]
    return [] if value else ["gmsaCredentialSpec cannot be an empty string"]


def _user_name(value: str) -> list[str]:
    *domain, user = value.split("\\")
    if not value:
        return ["runAsUserName cannot be an empty string"]
    if re.search(r"[\x00-\x1f\x7f]", value):
        return ["runAsUserName cannot contain control characters"]
    if len(domain) > 1:
        return ["runAsUserName cannot contain more than one backslash"]
    formats = rf"{_NET_BIOS}|{_DNS_PART}(?:\.{_DNS_PART})*"
    faults = (
        (domain and len(domain[0].encode()) >= 256, "Domain length must be under 256 characters"),
        (domain and not re.fullmatch(formats, domain[0]), "Domain doesn't match the NetBios nor the DNS format"),
        (not user, "User cannot be empty"),
        (len(user.encode()) > 104, "User length must not be longer than 104 characters"),
        (user and not user.strip(". "), "User cannot contain only periods or spaces"),
        (set(user) & set(_USER_SYMBOLS), f"User cannot contain the following characters: {_USER_SYMBOLS}"),
    )
    return [f"runAsUserName's {problem}" for found, problem in faults if found]
