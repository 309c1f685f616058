"""The checks of the baseline level, which stops the known ways to gain privileges."""

from collections.abc import Iterator

from fakecp.admission.kubernetes.pod_security.subject import Subject, Violation, named, plural, quoted, uses
from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object

DEFAULT_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
CONFINING_PROFILES = ("RuntimeDefault", "Localhost")
SELINUX_TYPES_SINCE = {"": 0, "container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
SYSCTLS_SINCE = {
    "kernel.shm_rmid_forced": 0,
    "net.ipv4.ip_local_port_range": 0,
    "net.ipv4.tcp_syncookies": 0,
    "net.ipv4.ping_group_range": 0,
    "net.ipv4.ip_unprivileged_port_start": 0,
    "net.ipv4.ip_local_reserved_ports": 27,
    "net.ipv4.tcp_keepalive_time": 29,
    "net.ipv4.tcp_fin_timeout": 29,
    "net.ipv4.tcp_keepalive_intvl": 29,
    "net.ipv4.tcp_keepalive_probes": 29,
    "net.ipv4.tcp_rmem": 32,
    "net.ipv4.tcp_wmem": 32,
}


def app_armor(pod: Subject) -> Iterator[Violation]:
    who, types = pod.setters(lambda kind: kind not in CONFINING_PROFILES, "appArmorProfile", "type")
    annotated = sorted(
        f"{key}={quote(value)}"
        for key, value in pod.annotations.items()
        if key.startswith("container.apparmor.security.beta.kubernetes.io/")
        and value not in ("", "runtime/default")
        and not value.startswith("localhost/")
    )
    if values := [*sorted(set(types)), *annotated]:
        who = " and ".join(filter(None, (who, plural("annotation", annotated) if annotated else "")))
        detail = f"{who} must not set AppArmor profile type to {quoted(values)}"
        yield plural("forbidden AppArmor profile", values), detail


def added_capabilities(pod: Subject, allowed: set[str]) -> str:
    who, lists = pod.setters(lambda added: set(added) - allowed, "capabilities", "add", with_pod=False)
    beyond = sorted({name for added in lists for name in added} - allowed)
    return who and f"{who} must not include {quoted(beyond)} in securityContext.capabilities.add"


def capabilities(pod: Subject) -> Iterator[Violation]:
    if detail := added_capabilities(pod, DEFAULT_CAPABILITIES):
        yield "non-default capabilities", detail


def host_namespaces(pod: Subject) -> Iterator[Violation]:
    if shared := [f"{name}=true" for name in ("hostNetwork", "hostPID", "hostIPC") if pod.spec.get(name)]:
        yield "host namespaces", ", ".join(shared)


def host_path_volumes(pod: Subject) -> Iterator[Violation]:
    if names := [volume["name"] for volume in pod.spec.get("volumes", ()) if "hostPath" in volume]:
        yield "hostPath volumes", named("volume", names)


def host_ports(pod: Subject) -> Iterator[Violation]:
    found = [(c["name"], port["hostPort"]) for c in pod.containers for port in c.get("ports", ()) if "hostPort" in port]
    if ports := sorted({str(port) for _, port in found}):
        who = uses("container", dict(found))
        yield "hostPort", f"{who} {plural('hostPort', ports)} {', '.join(ports)}"


def probe_hosts(pod: Subject) -> Iterator[Violation]:
    found = [(container["name"], host) for container in pod.containers for host in _hosts_of(container)]
    if found and pod.minor >= 34:
        reason = "probe or lifecycle host"
        yield reason, f"{uses('container', sorted(dict(found)))} {named(reason, sorted({host for _, host in found}))}"


def _hosts_of(container: Object) -> list[str]:
    probes = [container.get(name) for name in ("livenessProbe", "readinessProbe", "startupProbe")]
    hooks = [meta.dig(container, "lifecycle", name) for name in ("postStart", "preStop")]
    return [
        host for each in (*probes, *hooks) for way in ("httpGet", "tcpSocket") if (host := meta.dig(each, way, "host"))
    ]


def privileged(pod: Subject) -> Iterator[Violation]:
    if who := pod.setters(bool, "privileged", with_pod=False)[0]:
        yield "privileged", f"{who} must not set securityContext.privileged=true"


def proc_mount(pod: Subject) -> Iterator[Violation]:
    who, values = pod.setters(lambda value: value != "Default", "procMount", with_pod=False)
    if who:
        yield "procMount", f"{who} must not set securityContext.procMount to {quoted(sorted(set(values)))}"


def se_linux(pod: Subject) -> Iterator[Violation]:
    allowed = {name for name, since in SELINUX_TYPES_SINCE.items() if since <= pod.minor}
    who, found = pod.setters(
        lambda o: o.get("type", "") not in allowed or o.keys() & {"user", "role"}, "seLinuxOptions"
    )
    if who:
        types = sorted({options.get("type", "") for options in found} - allowed)
        details = [named("type", types)] if types else []
        details += [f"{name} may not be set" for name in ("user", "role") if any(name in options for options in found)]
        yield "seLinuxOptions", f"{who} set forbidden securityContext.seLinuxOptions: {'; '.join(details)}"


def seccomp(pod: Subject) -> Iterator[Violation]:
    if pod.minor >= 19:
        who, types = pod.setters(lambda kind: kind not in CONFINING_PROFILES, "seccompProfile", "type")
        if who:
            shown = quoted(sorted(set(types)))
            yield "seccompProfile", f"{who} must not set securityContext.seccompProfile.type to {shown}"
        return
    domain = "seccomp.security.alpha.kubernetes.io"
    keys = {f"{domain}/pod", *(f"container.{domain}/{container['name']}" for container in pod.containers)}
    if annotated := sorted(
        f"{key}={quote(value)}"
        for key, value in pod.annotations.items()
        if key in keys and value not in ("runtime/default", "docker/default") and not value.startswith("localhost/")
    ):
        yield "seccompProfile", f"forbidden {plural('annotation', annotated)} {', '.join(annotated)}"


def sysctls(pod: Subject) -> Iterator[Violation]:
    allowed = {name for name, since in SYSCTLS_SINCE.items() if since <= pod.minor}
    if names := [sysctl["name"] for sysctl in pod.of_pod("sysctls") or () if sysctl["name"] not in allowed]:
        yield "forbidden sysctls", ", ".join(names)


def host_process(pod: Subject) -> Iterator[Violation]:
    if who := pod.setters(bool, "windowsOptions", "hostProcess")[0]:
        yield "hostProcess", f"{who} must not set securityContext.windowsOptions.hostProcess=true"


CHECKS = (
    *(app_armor, capabilities, host_namespaces, host_path_volumes, host_ports, probe_hosts),
    *(privileged, proc_mount, se_linux, seccomp, sysctls, host_process),
)
