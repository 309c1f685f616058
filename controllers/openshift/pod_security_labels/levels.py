"""The strictest level of pod security that admits every pod of an SCC."""

from fakecp.api import meta
from fakecp.api.meta import Object

BY_LENIENCE = ("restricted", "baseline", "privileged")
HOST_ACCESS = ("HostDirVolumePlugin", "HostIPC", "HostNetwork", "HostPID", "HostPorts", "PrivilegedContainer")
BASELINE_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
BASELINE_SYSCTLS = {
    *("kernel.shm_rmid_forced", "net.ipv4.ip_local_port_range", "net.ipv4.tcp_syncookies"),
    *("net.ipv4.ping_group_range", "net.ipv4.ip_unprivileged_port_start"),
}
BASELINE_SELINUX_TYPES = ("", "container_t", "container_init_t", "container_kvm_t")
RESTRICTED_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "none"),
    *("persistentVolumeClaim", "projected", "secret"),
}


def of(scc: Object, namespace_uids: str) -> str:
    def listed(name: str) -> set[str]:
        return set(scc.get(name) or ())

    options = meta.dig(scc, "seLinuxContext", "seLinuxOptions") or {}
    confining = ("runtime/default", "docker/default", "localhost/")
    if (
        any(scc.get(f"allow{name}") for name in HOST_ACCESS)
        or listed("volumes") & {"*", "hostPath"}
        or listed("allowedCapabilities") - BASELINE_CAPABILITIES
        or listed("allowedUnsafeSysctls") - BASELINE_SYSCTLS
        or meta.dig(scc, "seLinuxContext", "type") != "MustRunAs"
        or options.get("type", "") not in BASELINE_SELINUX_TYPES
        or options.get("user")
        or options.get("role")
        or not all(profile.startswith(confining) for profile in listed("seccompProfiles"))
    ):
        return "privileged"
    if (
        scc.get("allowPrivilegeEscalation") is not False
        or listed("allowedCapabilities") - {"NET_BIND_SERVICE"}
        or "ALL" not in listed("requiredDropCapabilities")
        or listed("volumes") - RESTRICTED_VOLUMES
        or not listed("seccompProfiles")
        or _allows_root(scc.get("runAsUser") or {}, namespace_uids)
    ):
        return "baseline"
    return "restricted"


def _allows_root(strategy: Object, namespace_uids: str) -> bool:
    if strategy.get("type") == "MustRunAsRange":
        is_own = strategy.keys() >= {"uidRangeMin", "uidRangeMax"}
        return not strategy["uidRangeMin"] if is_own else namespace_uids.startswith(("0/", "0-"))
    return not strategy.get("uid") if strategy.get("type") == "MustRunAs" else strategy.get("type") == "RunAsAny"
