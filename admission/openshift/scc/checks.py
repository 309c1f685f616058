"""What a defaulted pod does that an SCC forbids."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from fakecp.admission.openshift.scc import defaults, definitions
from fakecp.admission.openshift.scc.allocation import Allocation, Range
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object

HOST_NAMESPACES = {"Network": "network", "PID": "PID", "IPC": "IPC"}
SCC_VOLUME_NAMES = {"cephfs": "cephFS", "vsphereVolume": "vsphere", "storageos": "storageOS"}
SECCOMP_NAMES = {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}
SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_*",
    "net.ipv4.tcp_syncookies",
)


class Checks:
    def __init__(self, pod: Object, scc: Object, allocation: Allocation) -> None:
        self._pod, self._scc, self._allocation = pod, scc, allocation
        self._provider = f"provider {meta.name(scc)}: "

    def problems(self) -> Errors:
        spec, path = self._pod["spec"], f"{self._provider}.spec.securityContext"
        context, allocation = spec["securityContext"], self._allocation
        fs_groups = [context["fsGroup"]] if "fsGroup" in context else []
        yield from _groups(f"{path}.fsGroup", fs_groups, allocation.fs_groups)
        yield from _groups(
            f"{path}.supplementalGroups", context.get("supplementalGroups", []), allocation.supplemental_groups
        )
        annotated = meta.annotations(self._pod).get(defaults.SECCOMP_ANNOTATION)
        yield from self._seccomp(defaults.SECCOMP_ANNOTATION, annotated or _seccomp_name(context.get("seccompProfile")))
        yield from self._se_linux(path, context.get("seLinuxOptions"))
        yield from self._host_namespaces(path)
        if self._scc.get("userNamespaceLevel") == "RequirePodLevel" and spec.get("hostUsers") is not False:
            yield field.invalid(
                f"{self._provider}.spec.hostUsers", spec.get("hostUsers"), "Host Users must be set to false"
            )
        yield from self._sysctls(context.get("sysctls", ()))
        yield from self._volumes(spec.get("volumes", ()))
        for where, container in defaults.containers(self._pod):
            yield from self._container(self._provider + where, container)

    def _container(self, path: str, container: Object) -> Errors:
        scc, context = self._scc, container.get("securityContext", {})
        yield from self._user(path, container)
        yield from self._se_linux(path, defaults.effective(self._pod, container, "seLinuxOptions"))
        profile = _seccomp_name(defaults.effective(self._pod, container, "seccompProfile"))
        yield from self._seccomp(f"container.seccomp.security.alpha.kubernetes.io/{container['name']}", profile)
        if context.get("privileged") and not scc.get("allowPrivilegedContainer"):
            yield field.invalid(f"{path}.privileged", True, "Privileged containers are not allowed")
        allowed = {*(scc.get("allowedCapabilities") or ()), *(scc.get("defaultAddCapabilities") or ())}
        for capability in context.get("capabilities", {}).get("add", ()):
            if allowed.isdisjoint({"*", capability}):
                yield field.invalid(f"{path}.capabilities.add", capability, "capability may not be added")
        yield from self._host_namespaces(path)
        for index, port in enumerate(() if scc.get("allowHostPorts") else container.get("ports", ())):
            if "hostPort" in port:
                yield field.invalid(
                    f"{path}.ports[{index}].hostPort", port["hostPort"], "Host ports are not allowed to be used"
                )
        if scc.get("readOnlyRootFilesystem") and not context.get("readOnlyRootFilesystem"):
            yield field.invalid(f"{path}.readOnlyRootFilesystem", False, "ReadOnlyRootFilesystem must be set to true")
        if scc.get("allowPrivilegeEscalation") is False and context.get("allowPrivilegeEscalation"):
            detail = "Allowing privilege escalation for containers is not allowed"
            yield field.invalid(f"{path}.allowPrivilegeEscalation", True, detail)

    def _user(self, path: str, container: Object) -> Errors:
        user, strategy = defaults.effective(self._pod, container, "runAsUser"), meta.dig(self._scc, "runAsUser", "type")
        for first, last in self._allocation.users:
            if not first <= user <= last:
                detail = f"must be: {first}" if strategy == "MustRunAs" else f"must be in the ranges: [{first}, {last}]"
                yield field.invalid(f"{path}.runAsUser", user, detail)
        if strategy == "MustRunAsNonRoot":
            if user == 0:
                yield field.invalid(f"{path}.runAsUser", user, "running with the root UID is forbidden")
            elif user is None and not defaults.effective(self._pod, container, "runAsNonRoot"):
                yield field.invalid(f"{path}.runAsNonRoot", False, "must be true")

    def _se_linux(self, path: str, options: Object | None) -> Errors:
        for name in ("level", "role", "type", "user") if self._allocation.se_linux else ():
            given, wanted = (options or {}).get(name, ""), self._allocation.se_linux.get(name, "")
            # The categories of a level may come in any order.
            if sorted(given.replace(":", ",").split(",")) != sorted(wanted.replace(":", ",").split(",")):
                yield field.invalid(f"{path}.seLinuxOptions.{name}", given, f"must be {wanted}")

    def _seccomp(self, key: str, profile: str | None) -> Errors:
        allowed, path = self._scc.get("seccompProfiles") or [], f"pod.metadata.annotations[{key}]"
        if profile and not allowed:
            yield field.forbidden(path, "seccomp may not be set")
        elif profile and not _matches(profile, allowed):
            valid = f"Valid values are [{' '.join(allowed)}]"
            yield field.forbidden(path, f"{profile} is not an allowed seccomp profile. {valid}")

    def _host_namespaces(self, path: str) -> Errors:
        for name, spoken in HOST_NAMESPACES.items():
            if self._pod["spec"].get(f"host{name}") and not self._scc.get(f"allowHost{name}"):
                yield field.invalid(f"{path}.host{name}", True, f"Host {spoken} is not allowed to be used")

    def _sysctls(self, sysctls: Iterable[Object]) -> Errors:
        for index, name in enumerate(sysctl["name"] for sysctl in sysctls):
            path = f"pod.spec.securityContext.sysctls[{index}]"
            if _matches(name, self._scc.get("forbiddenSysctls") or ()):
                yield field.forbidden(path, f"sysctl {field.quote(name)} is not allowed")
            elif not _matches(name, (*SAFE_SYSCTLS, *(self._scc.get("allowedUnsafeSysctls") or ()))):
                yield field.forbidden(path, f"unsafe sysctl {field.quote(name)} is not allowed")

    def _volumes(self, volumes: Iterable[Object]) -> Errors:
        allowed = set(definitions.allowed_volumes(self._scc))
        drivers = [each.get("driver") for each in self._scc.get("allowedFlexVolumes") or ()]
        for index, volume in enumerate(volumes):
            for kind in (SCC_VOLUME_NAMES.get(source, source) for source in volume if source != "name"):
                # The token volume of every pod is as good as a Secret.
                is_token = kind == "projected" and volume["name"].startswith("kube-api-access-") and "secret" in allowed
                if allowed.isdisjoint({"*", kind}) and not is_token:
                    yield field.invalid(f"spec.volumes[{index}]", kind, f"{kind} volumes are not allowed to be used")
                elif kind == "flexVolume" and drivers and (driver := volume[kind]["driver"]) not in drivers:
                    path = f"spec.volumes[{index}].driver"
                    yield field.invalid(path, driver, "Flexvolume driver is not allowed to be used")


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _seccomp_name(profile: Object | None) -> str | None:
    return SECCOMP_NAMES.get(profile["type"], f"localhost/{profile.get('localhostProfile')}") if profile else None


def _groups(path: str, groups: list[int], ranges: list[Range]) -> Errors:
    for group in groups if ranges else ():
        if not any(first <= group <= last for first, last in ranges):
            yield field.invalid(path, groups, f"{group} is not an allowed group")
