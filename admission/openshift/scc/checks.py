"""What a defaulted pod does that an SCC forbids."""

from collections.abc import Iterable

from fakecp.admission.openshift.scc import defaults, definitions
from fakecp.admission.openshift.scc.allocation import Allocation, Range
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object

HOST_NAMESPACES = {"Network": "network", "PID": "PID", "IPC": "IPC"}
SCC_VOLUME_NAMES = {"cephfs": "cephFS", "vsphereVolume": "vsphere", "storageos": "storageOS"}
RUNTIME_DEFAULTS = {"runtime/default", "docker/default"}
TOKEN_FILES = {"kube-root-ca.crt": "ca.crt", "openshift-service-ca.crt": "service-ca.crt"}
SAFE_SYSCTLS = (
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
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
        profile = meta.annotations(self._pod).get(defaults.SECCOMP_ANNOTATION, "")
        yield from self._seccomp(defaults.SECCOMP_ANNOTATION, profile)
        yield from self._se_linux(path, context.get("seLinuxOptions"))
        yield from self._host_namespaces(path, *HOST_NAMESPACES)
        if self._scc.get("userNamespaceLevel") == "RequirePodLevel" and spec.get("hostUsers") is not False:
            yield field.invalid(f"{path}.hostUsers", spec.get("hostUsers"), "Host Users must be set to false")
        yield from self._sysctls(context.get("sysctls", ()))
        yield from self._volumes(path, spec.get("volumes", []))
        for where, container in defaults.containers(self._pod):
            yield from self._container(self._provider + where, container)

    def _container(self, path: str, container: Object) -> Errors:
        scc, context = self._scc, container.get("securityContext", {})
        yield from self._user(path, container)
        yield from self._se_linux(path, defaults.effective(self._pod, container, "seLinuxOptions"))
        key, annotations = defaults.CONTAINER_SECCOMP_PREFIX + container["name"], meta.annotations(self._pod)
        of_pod = defaults.seccomp_name(self._pod["spec"]["securityContext"].get("seccompProfile"))
        inherited = annotations.get(key, of_pod or annotations.get(defaults.SECCOMP_ANNOTATION, ""))
        yield from self._seccomp(key, defaults.seccomp_name(context.get("seccompProfile")) or inherited)
        if context.get("privileged") and not scc.get("allowPrivilegedContainer"):
            yield field.invalid(f"{path}.privileged", True, "Privileged containers are not allowed")
        allowed = {*(scc.get("allowedCapabilities") or ()), *(scc.get("defaultAddCapabilities") or ())}
        for capability in context.get("capabilities", {}).get("add", ()):
            if allowed.isdisjoint({"*", capability}):
                yield field.invalid(f"{path}.capabilities.add", capability, "capability may not be added")
        yield from self._host_namespaces(path, "Network")
        yield from self._host_ports(path)
        yield from self._host_namespaces(path, "PID", "IPC")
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
            if defaults.effective(self._pod, container, "runAsNonRoot") is False:
                yield field.invalid(f"{path}.runAsNonRoot", False, "must be true")
            elif user == 0:
                yield field.invalid(f"{path}.runAsUser", user, "running with the root UID is forbidden")

    def _se_linux(self, path: str, options: Object | None) -> Errors:
        for name in ("level", "role", "type", "user") if self._allocation.se_linux else ():
            given, wanted = (options or {}).get(name, ""), self._allocation.se_linux.get(name, "")
            if _level(given) != _level(wanted) if name == "level" else given != wanted:
                yield field.invalid(f"{path}.seLinuxOptions.{name}", given, f"must be {wanted}")

    def _seccomp(self, key: str, profile: str) -> Errors:
        allowed, path = self._scc.get("seccompProfiles") or [], f"pod.metadata.annotations[{key}]"
        spellings = RUNTIME_DEFAULTS if profile in RUNTIME_DEFAULTS else {profile}
        if profile and not allowed:
            yield field.forbidden(path, "seccomp may not be set")
        elif allowed and "*" not in allowed and spellings.isdisjoint(allowed):
            valid = f"Valid values are [{' '.join(allowed)}]"
            yield field.forbidden(path, f"{profile} is not an allowed seccomp profile. {valid}")

    def _host_namespaces(self, path: str, *names: str) -> Errors:
        for name in names:
            if self._pod["spec"].get(f"host{name}") and not self._scc.get(f"allowHost{name}"):
                yield field.invalid(
                    f"{path}.host{name}", True, f"Host {HOST_NAMESPACES[name]} is not allowed to be used"
                )

    def _host_ports(self, path: str) -> Errors:
        """Upstream blames each container for the ports of all."""
        for where, container in () if self._scc.get("allowHostPorts") else defaults.containers(self._pod):
            for port in (each["hostPort"] for each in container.get("ports", ()) if each.get("hostPort", 0) > 0):
                yield field.invalid(f"{path}{where}.hostPort", port, "Host ports are not allowed to be used")

    def _sysctls(self, sysctls: Iterable[Object]) -> Errors:
        for index, name in enumerate(sysctl["name"] for sysctl in sysctls):
            path = f"pod.spec.securityContext.sysctls[{index}]"
            if _matches(name, self._scc.get("forbiddenSysctls") or ()):
                yield field.forbidden(path, f"sysctl {field.quote(name)} is not allowed")
            elif not _matches(name, (*SAFE_SYSCTLS, *(self._scc.get("allowedUnsafeSysctls") or ()))):
                yield field.forbidden(path, f"unsafe sysctl {field.quote(name)} is not allowed")

    def _volumes(self, path: str, volumes: list[Object]) -> Errors:
        allowed = set(definitions.allowed_volumes(self._scc))
        for index, volume in enumerate(volumes):
            for kind in (SCC_VOLUME_NAMES.get(source, source) for source in volume if source != "name"):
                # The token volume of every pod is as good as a Secret.
                is_token = kind == "projected" and all(map(_is_of_token, volume[kind].get("sources") or ()))
                if allowed.isdisjoint({"*", kind, "secret" if is_token else kind}):
                    yield field.invalid(f"spec.volumes[{index}]", kind, f"{kind} volumes are not allowed to be used")
        drivers = [each.get("driver") for each in self._scc.get("allowedFlexVolumes") or ()]
        for index, volume in enumerate(volumes if drivers and allowed & {"*", "flexVolume"} else ()):
            if "flexVolume" in volume and (driver := volume["flexVolume"].get("driver", "")) not in drivers:
                at = f"{path}.volumes[{index}].driver"
                yield field.invalid(at, driver, "Flexvolume driver is not allowed to be used")


def _is_of_token(source: Object) -> bool:
    if (token := source.get("serviceAccountToken")) is not None:
        return token.get("path") == "token" and not token.get("audience")
    if (config_map := source.get("configMap")) is not None:
        file = TOKEN_FILES.get(config_map.get("name", ""))
        return [(item.get("key", ""), item.get("path", "")) for item in config_map.get("items", ())] == [(file, file)]
    return "downwardAPI" in source and all(
        (item.get("path"), item.get("fieldRef"))
        == ("namespace", {"apiVersion": "v1", "fieldPath": "metadata.namespace"})
        for item in source["downwardAPI"].get("items", ())
    )


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern for pattern in patterns)


def _level(text: str) -> tuple[str, list[str]]:
    """Its categories may come in any order."""
    sensitivity, colon, categories = text.partition(":")
    return sensitivity + colon, sorted(categories.split(","))


def _groups(path: str, groups: list[int], ranges: list[Range]) -> Errors:
    for group in groups if ranges else ():
        if not any(first <= group <= last for first, last in ranges):
            yield field.invalid(path, groups, f"{group} is not an allowed group")
