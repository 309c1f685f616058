"""The checks that the restricted level adds to the baseline, or puts in the place of milder ones."""

from collections.abc import Iterator

from fakecp.admission.kubernetes.pod_security import baseline
from fakecp.admission.kubernetes.pod_security.subject import Subject, Violation, named, uses

VOLUME_TYPES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"),
    *("persistentVolumeClaim", "projected", "secret"),
}


def privilege_escalation(pod: Subject) -> Iterator[Violation]:
    if names := [name for name, allowed in pod.of_containers("allowPrivilegeEscalation") if allowed is not False]:
        detail = f"{named('container', names)} must set securityContext.allowPrivilegeEscalation=false"
        yield "allowPrivilegeEscalation != false", detail


def capabilities(pod: Subject) -> Iterator[Violation]:
    keeping = [name for name, dropped in pod.of_containers("capabilities", "drop") if "ALL" not in (dropped or ())]
    details = [f'{named("container", keeping)} must set securityContext.capabilities.drop=["ALL"]'] if keeping else []
    details += filter(None, [baseline.added_capabilities(pod, {"NET_BIND_SERVICE"})])
    if details:
        yield "unrestricted capabilities", "; ".join(details)


def volumes(pod: Subject) -> Iterator[Violation]:
    if found := [volume for volume in pod.spec.get("volumes", ()) if not volume.keys() & VOLUME_TYPES]:
        types = sorted({min(volume.keys() - {"name"}, default="unknown") for volume in found})
        who = uses("volume", [volume["name"] for volume in found])
        yield "restricted volume types", f"{who} {named('restricted volume type', types)}"


def non_root(pod: Subject) -> Iterator[Violation]:
    if who := pod.setters(lambda value: not value, "runAsNonRoot")[0]:
        yield "runAsNonRoot != true", f"{who} must not set securityContext.runAsNonRoot=false"
    elif silent := _silent_about(pod, "runAsNonRoot"):
        yield "runAsNonRoot != true", f"{silent} must set securityContext.runAsNonRoot=true"


def root_user(pod: Subject) -> Iterator[Violation]:
    if who := pod.setters(lambda user: user == 0, "runAsUser")[0]:
        yield "runAsUser=0", f"{who} must not set runAsUser=0"


def seccomp(pod: Subject) -> Iterator[Violation]:
    if unconfined := list(baseline.seccomp(pod)):
        yield from unconfined
    elif silent := _silent_about(pod, "seccompProfile"):
        wanted = 'securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"'
        yield "seccompProfile", f"{silent} must set {wanted}"


def _silent_about(pod: Subject, name: str) -> str:
    silent = [container for container, value in pod.of_containers(name) if value is None]
    return f"pod or {named('container', silent)}" if silent and pod.of_pod(name) is None else ""


SINCE = {privilege_escalation: 8, capabilities: 22, volumes: 0, non_root: 0, root_user: 23, seccomp: 19}
REPLACES = {capabilities: baseline.capabilities, volumes: baseline.host_path_volumes, seccomp: baseline.seccomp}
LINUX_ONLY = (privilege_escalation, capabilities, seccomp)


def violations(pod: Subject) -> Iterator[Violation]:
    own = [check for check, since in SINCE.items() if since <= pod.minor]
    replaced = [REPLACES.get(check) for check in own]
    for check in (*baseline.CHECKS, *own):
        if check not in replaced and not (check in LINUX_ONLY and pod.is_exempt_as_windows):
            yield from check(pod)
