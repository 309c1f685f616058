"""Fill in what an SCC constrains and a pod leaves unset."""

from collections.abc import Iterator
from typing import Any

from fakecp.admission.openshift.scc.allocation import Allocation
from fakecp.api import meta
from fakecp.api.meta import Object

SECCOMP_ANNOTATION = "seccomp.security.alpha.kubernetes.io/pod"
CONTAINER_SECCOMP_PREFIX = "container.seccomp.security.alpha.kubernetes.io/"
SECCOMP_NAMES = {"RuntimeDefault": "runtime/default", "Unconfined": "unconfined"}
SECCOMP_TYPES = {"runtime/default": "RuntimeDefault", "docker/default": "RuntimeDefault", "unconfined": "Unconfined"}


def containers(pod: Object) -> Iterator[tuple[str, Object]]:
    for group in ("initContainers", "containers", "ephemeralContainers"):
        for index, container in enumerate(pod["spec"].get(group) or ()):
            yield f".{group}[{index}]", container


def effective(pod: Object, container: Object, name: str) -> Any:
    """A container's setting, or else the pod's."""
    return container.get("securityContext", {}).get(name, pod["spec"]["securityContext"].get(name))


def defaulted(original: Object, scc: Object, allocation: Allocation) -> Object:
    pod = meta.clone(original)
    context = pod["spec"]["securityContext"]
    if allocation.supplemental_groups:
        context.setdefault("supplementalGroups", [allocation.supplemental_groups[0][0]])
    if allocation.fs_groups:
        context.setdefault("fsGroup", allocation.fs_groups[0][0])
    if allocation.se_linux:
        context.setdefault("seLinuxOptions", dict(allocation.se_linux))
    first = next((name for name in scc.get("seccompProfiles") or () if name != "*"), "")
    # The annotation goes before the field, and both end up saying the same.
    if profile := meta.annotations(pod).get(SECCOMP_ANNOTATION) or seccomp_name(context.get("seccompProfile")) or first:
        pod["metadata"].setdefault("annotations", {})[SECCOMP_ANNOTATION] = profile
        meta.put(context, "seccompProfile", _seccomp_field(profile))
    for _, container in containers(pod):
        filled = _container_context(pod, container, scc, allocation)
        if filled or "securityContext" in container:
            container["securityContext"] = filled
    return pod


def seccomp_name(profile: Object | None) -> str:
    return SECCOMP_NAMES.get(profile["type"], f"localhost/{profile.get('localhostProfile')}") if profile else ""


def _seccomp_field(name: str) -> Object | None:
    if name in SECCOMP_TYPES:
        return {"type": SECCOMP_TYPES[name]}
    file = name.removeprefix("localhost/")
    return {"type": "Localhost", "localhostProfile": file} if file not in ("", name) else None


def _container_context(pod: Object, container: Object, scc: Object, allocation: Allocation) -> Object:
    context = dict(container.get("securityContext", {}))
    user = effective(pod, container, "runAsUser")
    if allocation.users and user is None:
        user = context["runAsUser"] = allocation.users[0][0]
    must_be_non_root = user is None and meta.dig(scc, "runAsUser", "type") == "MustRunAsNonRoot"
    if effective(pod, container, "runAsNonRoot") is None and (user or must_be_non_root):
        context["runAsNonRoot"] = True
    added, dropped = (set(context.get("capabilities", {}).get(side, ())) for side in ("add", "drop"))
    to_add = added | (set(scc.get("defaultAddCapabilities") or ()) - dropped)
    to_drop = dropped | set(scc.get("requiredDropCapabilities") or ())
    if (to_add, to_drop) != (added, dropped):
        context["capabilities"] = {side: sorted(names) for side, names in (("add", to_add), ("drop", to_drop)) if names}
    if scc.get("readOnlyRootFilesystem"):
        context.setdefault("readOnlyRootFilesystem", True)
    if (profile := meta.annotations(pod).get(CONTAINER_SECCOMP_PREFIX + container["name"])) is not None:
        meta.put(context, "seccompProfile", _seccomp_field(profile))
    always_escalates = context.get("privileged") or "CAP_SYS_ADMIN" in to_add
    if scc.get("defaultAllowPrivilegeEscalation") is not None and not always_escalates:
        context.setdefault("allowPrivilegeEscalation", scc["defaultAllowPrivilegeEscalation"])
    if scc.get("allowPrivilegeEscalation") is False:
        context.setdefault("allowPrivilegeEscalation", False)
    return context
