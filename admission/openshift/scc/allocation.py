"""The UIDs, groups and SELinux level that an SCC allows in one namespace."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from fakecp.admission.openshift.scc import definitions
from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.openshift import MCS, SUPPLEMENTAL_GROUPS, UID_RANGE

Range = tuple[int, int]
"""First and last, both included."""
GO_NAMES = {
    "runAsUser": "RunAsUser",
    "seLinuxContext": "SELinuxContext",
    "fsGroup": "FSGroup",
    "supplementalGroups": "SupplementalGroups",
}


@dataclass(frozen=True)
class Allocation:
    """An empty list or map leaves that field free."""

    users: list[Range]
    fs_groups: list[Range]
    supplemental_groups: list[Range]
    se_linux: dict[str, str]


def missing_annotation(namespace: Object) -> str | None:
    return next((key for key in (UID_RANGE, MCS) if key not in meta.annotations(namespace)), None)


def resolve(scc: Object, namespace: Object) -> Allocation:
    """What the SCC leaves open comes from the namespace. Raises ValueError."""
    annotations, user = meta.annotations(namespace), dict(scc.get("runAsUser") or {})
    where = f"for namespace {meta.name(namespace)} while trying to configure SCC {meta.name(scc)}"
    if user.get("type") == "MustRunAsRange" and user.keys().isdisjoint({"uidRangeMin", "uidRangeMax"}):
        with _explained(f"unable to find pre-allocated uid annotation {where}"):
            user["uidRangeMin"], user["uidRangeMax"] = _block(_filled(annotations, UID_RANGE))
    se_linux: dict[str, str] = {}
    if meta.dig(scc, "seLinuxContext", "type") == "MustRunAs":
        se_linux = {name: value for name, value in (scc["seLinuxContext"].get("seLinuxOptions") or {}).items() if value}
        with _explained(f"unable to find pre-allocated mcs annotation {where}"):
            se_linux["level"] = se_linux.get("level") or _filled(annotations, MCS)
    with _explained(f"unable to find pre-allocated group annotation {where}"):
        fs_groups, supplemental = (_groups(scc, name, annotations) for name in definitions.GROUP_STRATEGIES)
    with _explained(f"error creating provider for SCC {meta.name(scc)} in namespace {meta.name(namespace)}"):
        _check_strategies(scc)
        return Allocation(_users(user), fs_groups, supplemental, se_linux)


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{what}: {error}") from None


def _filled(annotations: dict[str, str], key: str) -> str:
    if not annotations[key]:
        raise ValueError(f"found annotation {key} but it was empty")
    return annotations[key]


def _check_strategies(scc: Object) -> None:
    """Validation refuses such an SCC, but a dump or an older data file may hold one."""
    for name, known in definitions.STRATEGIES.items():
        chosen = meta.dig(scc, name, "type") or ("RunAsAny" if name in definitions.GROUP_STRATEGIES else "")
        if chosen not in known:
            raise ValueError(f"Unrecognized {GO_NAMES[name]} strategy type {chosen}")


def _users(strategy: Object) -> list[Range]:
    ends = {"MustRunAs": ("uid", "uid"), "MustRunAsRange": ("uidRangeMin", "uidRangeMax")}.get(strategy["type"])
    for end in ends or ():
        if strategy.get(end) is None:
            raise ValueError(f"{strategy['type']} requires a {end.replace('uid', 'UID')}")
    return [(strategy[ends[0]], strategy[ends[1]])] if ends else []


def _groups(scc: Object, name: str, annotations: dict[str, str]) -> list[Range]:
    if meta.dig(scc, name, "type") != "MustRunAs":
        return []
    if own := scc[name].get("ranges"):
        return [(each.get("min", 0), each.get("max", 0)) for each in own]
    if not (listed := annotations.get(SUPPLEMENTAL_GROUPS, annotations[UID_RANGE])):
        raise ValueError(f"unable to find groups using {SUPPLEMENTAL_GROUPS} and {UID_RANGE} annotations")
    blocks = [_block(text) for text in listed.split(",")]
    # Of the namespace's groups only the very first may own volumes.
    return [(blocks[0][0], blocks[0][0])] if name == "fsGroup" else blocks


def _block(text: str) -> Range:
    """Read as Go's Sscanf does, which has these errors and ignores what follows."""
    separator = "/" if "/" in text else "-"
    first, found, second = re.findall(f" *([0-9]{{0,10}})({separator}?) *([0-9]{{0,10}})", text)[0]
    if not first:
        raise ValueError("expected integer" if text.strip() else "EOF")
    if not found:
        raise ValueError("unexpected EOF" if text.endswith(first) else "input does not match format")
    if not second:
        raise ValueError("EOF" if text.endswith(separator) else "expected integer")
    return int(first), int(second) + (int(first) - 1 if separator == "/" else 0)
