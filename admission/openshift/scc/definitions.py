"""The plugins that default and validate the SCCs themselves."""

import re
from collections.abc import Sequence

from fakecp.admission.openshift.validator import Validator, on_writes
from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import SCCS
from fakecp.sdk.admission import AdmissionRequest
from fakecp.sdk.plugin import Plugin

STRATEGIES = {
    "runAsUser": ("MustRunAs", "MustRunAsNonRoot", "MustRunAsRange", "RunAsAny"),
    "seLinuxContext": ("MustRunAs", "RunAsAny"),
    "fsGroup": ("MustRunAs", "RunAsAny"),
    "supplementalGroups": ("MustRunAs", "RunAsAny"),
}
GROUP_STRATEGIES = ("fsGroup", "supplementalGroups")
VOLUME_TYPES = {
    *("awsElasticBlockStore", "azureDisk", "azureFile", "cephFS", "cinder", "configMap", "csi", "downwardAPI"),
    *("emptyDir", "ephemeral", "fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs", "hostPath"),
    *("image", "iscsi", "nfs", "persistentVolumeClaim", "photonPersistentDisk", "portworxVolume", "projected"),
    *("quobyte", "rbd", "scaleIO", "secret", "storageOS", "vsphere"),
}
SYSCTL_PATTERN = r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?\.)*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]"
SYSCTL_LENGTH = 253


class DefaultSecurityContextConstraints(Plugin):
    rule = on_writes(SCCS.name)

    def mutate(self, request: AdmissionRequest) -> None:
        """Whatever has the wrong type is left for the schema to refuse."""
        scc = request.object
        for name, default in (("users", []), ("groups", []), ("allowPrivilegeEscalation", True)):
            if scc.get(name) is None:
                scc[name] = default
        for name in GROUP_STRATEGIES:
            if isinstance(strategy := scc.get(name) or {}, dict) and not strategy.get("type"):
                scc[name] = strategy | {"type": "RunAsAny"}
        volumes = scc.get("volumes")
        if volumes is None or (isinstance(volumes, list) and all(isinstance(each, str) for each in volumes)):
            scc["volumes"] = allowed_volumes(scc)


def allowed_volumes(scc: Object) -> list[str]:
    """An absent list allows every type and an empty one none. `allowHostDirVolumePlugin` has the last word."""
    volumes = {"*"} if scc.get("volumes") is None else set(scc["volumes"])
    if scc.get("allowHostDirVolumePlugin"):
        return sorted(volumes if "*" in volumes else volumes | {"hostPath"})
    return sorted((volumes | VOLUME_TYPES if "*" in volumes else volumes) - {"*", "hostPath"}) or ["none"]


class ValidateSecurityContextConstraints(Validator):
    rule = on_writes(SCCS.name)
    singleton = False

    def check(self, request: AdmissionRequest, spec: Object, old: Object | None) -> Errors:
        scc = request.object
        if (scc.get("priority") or 0) < 0:
            yield field.invalid("priority", scc["priority"], "priority cannot be negative")
        yield from _strategies(scc)
        yield from _capabilities(scc)
        if scc.get("defaultAllowPrivilegeEscalation") and scc.get("allowPrivilegeEscalation") is False:
            both = "DefaultAllowPrivilegeEscalation to true without also setting AllowPrivilegeEscalation to true"
            yield field.invalid("defaultAllowPrivilegeEscalation", True, f"Cannot set {both}")
        yield from _volumes(scc.get("volumes") or [], scc.get("allowedFlexVolumes") or [])
        allowed, forbidden = scc.get("allowedUnsafeSysctls") or [], scc.get("forbiddenSysctls") or []
        yield from _sysctls("allowedUnsafeSysctls", allowed)
        yield from _sysctls("forbiddenSysctls", forbidden)
        yield from _overlaps(allowed, forbidden)


def _strategies(scc: Object) -> Errors:
    for name, known in STRATEGIES.items():
        chosen = meta.dig(scc, name, "type") or ""
        if chosen not in known and name in GROUP_STRATEGIES:
            yield field.not_supported(f"{name}.type", chosen, known)
        elif chosen not in known:
            yield field.invalid(f"{name}.type", chosen, f"invalid strategy type.  Valid values are {', '.join(known)}")
        if (uid := meta.dig(scc, name, "uid") or 0) < 0:
            yield field.invalid(f"{name}.uid", uid, "uid cannot be negative")
        for index, span in enumerate(meta.dig(scc, name, "ranges") or ()):
            for end in ("min", "max"):
                if span.get(end, 0) < 0:
                    yield field.invalid(f"{name}.ranges[{index}].{end}", span[end], f"{end} cannot be negative")
            if span.get("min", 0) > span.get("max", 0):
                shown = {end: span[end] for end in ("min", "max") if span.get(end)}
                yield field.invalid(f"{name}.ranges[{index}].min", shown, "min cannot be greater than max")


def _capabilities(scc: Object) -> Errors:
    dropped = scc.get("requiredDropCapabilities") or []
    for name in ("defaultAddCapabilities", "allowedCapabilities"):
        for capability in scc.get(name) or ():
            if capability in dropped:
                yield field.invalid(name, capability, f"capability is listed in {name} and requiredDropCapabilities")
    if dropped and "*" in (scc.get("allowedCapabilities") or ()):
        detail = "required capabilities must be empty when all capabilities are allowed by a wildcard"
        yield field.invalid("requiredDropCapabilities", dropped, detail)


def _volumes(volumes: list[str], flex_volumes: list[Object]) -> Errors:
    if "none" in volumes and len(volumes) > 1:
        yield field.invalid("volumes", volumes, "if 'none' is specified, no other values are allowed")
    if flex_volumes and {"flexVolume", "*"}.isdisjoint(volumes):
        detail = "volumes does not include 'flexVolume' or '*', so no flex volumes are allowed"
        yield field.invalid("allowedFlexVolumes", flex_volumes, detail)
        return
    for index, allowed in enumerate(flex_volumes):
        if not allowed.get("driver"):
            yield field.required(f"allowedFlexVolumes[{index}].driver", "must specify a driver")


def _sysctls(path: str, patterns: Sequence[str]) -> Errors:
    for index, pattern in enumerate(patterns):
        if not pattern:
            yield field.invalid(f"{path}[{index}]", pattern, "empty sysctl not allowed")
        elif len(pattern) > SYSCTL_LENGTH or not re.fullmatch(SYSCTL_PATTERN, pattern):
            detail = f"must have at most {SYSCTL_LENGTH} characters and match regex {SYSCTL_PATTERN}"
            yield field.invalid(f"{path}[{index}]", pattern, detail)
    if "*" in patterns and len(patterns) > 1:
        yield field.forbidden(f"{path}.items", "if '*' is present, must not specify other sysctls")


def _overlaps(allowed: Sequence[str], forbidden: Sequence[str]) -> Errors:
    """The narrower of the two is blamed."""

    def covers(pattern: str, other: str) -> bool:
        return other.removesuffix("*").startswith(pattern[:-1]) if pattern.endswith("*") else pattern == other

    for i, yes in enumerate(allowed):
        for j, no in enumerate(forbidden):
            if covers(no, yes):
                yield field.invalid(f"allowedUnsafeSysctls[{i}]", yes, f"sysctl overlaps with {no}")
            elif covers(yes, no):
                yield field.invalid(f"forbiddenSysctls[{j}]", no, f"sysctl overlaps with {yes}")
