"""The UIDs, groups and SELinux level that an SCC allows in one namespace."""

import re
from dataclasses import dataclass

from fakecp.admission.openshift.scc import definitions
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.openshift import MCS, SUPPLEMENTAL_GROUPS, UID_RANGE

Range = tuple[int, int]
"""First and last, both included."""


@dataclass(frozen=True)
class Allocation:
    """An empty list or map leaves that field free."""

    users: list[Range]
    fs_groups: list[Range]
    supplemental_groups: list[Range]
    se_linux: dict[str, str]


def missing_annotation(namespace: Object) -> str | None:
    return next((key for key in (UID_RANGE, MCS) if not meta.annotations(namespace).get(key)), None)


def resolve(scc: Object, namespace: Object) -> Allocation:
    """What the SCC leaves open comes from the namespace. Raises ValueError."""
    for name, known in definitions.STRATEGIES.items():
        # Validation refuses such an SCC, but a dump or an older data file may hold one.
        chosen = meta.dig(scc, name, "type") or ("RunAsAny" if name in definitions.GROUP_STRATEGIES else "")
        if chosen not in known:
            raise ValueError(f"Unrecognized {name} strategy type {chosen}")
    annotations = meta.annotations(namespace)
    groups = [_block(text) for text in annotations.get(SUPPLEMENTAL_GROUPS, annotations[UID_RANGE]).split(",")]
    # Of the namespace's groups only the very first may own volumes.
    fs_groups = _groups(scc.get("fsGroup") or {}, [(groups[0][0], groups[0][0])])
    se_linux = {}
    if meta.dig(scc, "seLinuxContext", "type") == "MustRunAs":
        se_linux = {"level": annotations[MCS]} | (meta.dig(scc, "seLinuxContext", "seLinuxOptions") or {})
    users = _users(scc.get("runAsUser") or {}, _block(annotations[UID_RANGE]))
    return Allocation(users, fs_groups, _groups(scc.get("supplementalGroups") or {}, groups), se_linux)


def _users(strategy: Object, of_namespace: Range) -> list[Range]:
    if strategy.get("type") == "MustRunAs":
        if "uid" not in strategy:
            raise ValueError("MustRunAs requires a UID")
        return [(strategy["uid"], strategy["uid"])]
    if strategy.get("type") != "MustRunAsRange":
        return []
    own = "uidRangeMin" in strategy and "uidRangeMax" in strategy
    return [(strategy["uidRangeMin"], strategy["uidRangeMax"]) if own else of_namespace]


def _groups(strategy: Object, of_namespace: list[Range]) -> list[Range]:
    if strategy.get("type") != "MustRunAs":
        return []
    return [(each.get("min", 0), each.get("max", 0)) for each in strategy.get("ranges") or ()] or of_namespace


def _block(text: str) -> Range:
    match = re.fullmatch(r"([0-9]{1,10})([/-])([0-9]{1,10})", text.strip())
    if match is None:
        raise ValueError('block not in the format "<start>/<size>" or "<start>-<end>"')
    return int(match[1]), int(match[3]) + (int(match[1]) - 1 if match[2] == "/" else 0)
