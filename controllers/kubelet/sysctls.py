"""The sysctls that a node lets a pod set."""

from collections.abc import Sequence

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object

_SAFE_IN_IPV4 = (
    *("ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start", "ping_group_range"),
    *("tcp_syncookies", "tcp_fin_timeout", "tcp_rmem", "tcp_wmem"),
    *("tcp_keepalive_time", "tcp_keepalive_intvl", "tcp_keepalive_probes"),
)
SAFE = ("kernel.shm_rmid_forced", *(f"net.ipv4.{name}" for name in _SAFE_IN_IPV4))
_OF_IPC = ("kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.")


def refusal(pod: Object, allowed_unsafe: Sequence[str]) -> str | None:
    for sysctl in meta.dig(pod, "spec", "securityContext", "sysctls") or ():
        name = _dotted(sysctl["name"])
        if not any(_covers(_dotted(pattern), name) for pattern in (*SAFE, *allowed_unsafe)):
            return f"forbidden sysctl: {quote(name)} not allowlisted"
        shared = namespace(name)
        if pod["spec"].get("hostNetwork" if shared == "Net" else "hostIPC"):
            return f"forbidden sysctl: {quote(name)} not allowed with host {shared} enabled"
    return None


def namespace(pattern: str) -> str | None:
    """None if the kernel has one value for the whole machine."""
    name = _dotted(pattern)
    return "Net" if name.startswith("net.") else "IPC" if name.startswith(_OF_IPC) else None


def _covers(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def _dotted(name: str) -> str:
    """Where a slash comes first it separates, and a dot belongs to the name of an interface."""
    return name.translate(str.maketrans("./", "/.")) if "/" in name.partition(".")[0] else name
