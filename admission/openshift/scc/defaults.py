"""Fill in what an SCC constrains and a pod leaves unset."""

from collections.abc import Iterator
from typing import Any

from fakecp.admission.openshift.scc.allocation import Allocation
from fakecp.api import meta
from fakecp.api.meta import Object

SECCOMP_ANNOTATION = "seccomp.security.alpha.kubernetes.io/pod"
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
    profile = next((name for name in scc.get("seccompProfiles") or () if not name.endswith("*")), None)
    if profile and "seccompProfile" not in context and SECCOMP_ANNOTATION not in meta.annotations(pod):
        pod["metadata"].setdefault("annotations", {})[SECCOMP_ANNOTATION] = profile
        local = {"type": "Localhost", "localhostProfile": profile.removeprefix("localhost/")}
        context["seccompProfile"] = {"type": SECCOMP_TYPES[profile]} if profile in SECCOMP_TYPES else local
    for _, container in containers(pod):
        meta.put(container, "securityContext", _container_context(pod, container, scc, allocation))
    return pod


def _container_context(pod: Object, container: Object, scc: Object, allocation: Allocation) -> Object:
    context: Object = container.setdefault("securityContext", {})
    if allocation.users and effective(pod, container, "runAsUser") is None:
        context["runAsUser"] = allocation.users[0][0]
    user = effective(pod, container, "runAsUser")
    must_be_non_root = user is None and meta.dig(scc, "runAsUser", "type") == "MustRunAsNonRoot"
    if effective(pod, container, "runAsNonRoot") is None and (user or must_be_non_root):
        context["runAsNonRoot"] = True
    capabilities = context.get("capabilities", {})
    defaults = set(scc.get("defaultAddCapabilities") or ()) - set(capabilities.get("drop", ()))
    for name, wanted in (("add", defaults), ("drop", set(scc.get("requiredDropCapabilities") or ()))):
        if not wanted <= set(capabilities.get(name, ())):
            capabilities[name] = sorted(wanted.union(capabilities.get(name, ())))
            context["capabilities"] = capabilities
    if scc.get("readOnlyRootFilesystem"):
        context.setdefault("readOnlyRootFilesystem", True)
    if scc.get("defaultAllowPrivilegeEscalation") is not None:
        context.setdefault("allowPrivilegeEscalation", scc["defaultAllowPrivilegeEscalation"])
    if scc.get("allowPrivilegeEscalation") is False:
        context.setdefault("allowPrivilegeEscalation", False)
    return context
