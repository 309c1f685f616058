"""The Kubernetes releases that can be served, and their feature gates. No other module names a version.

A process serves one release. Its tables are those of the default one, with the differences that lie in `tables/MINOR`.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from fakecp.api.errors import UsageError
from fakecp.cel import environment
from fakecp.schema import differences

TABLES = Path(__file__).with_name("tables")


@dataclass(frozen=True)
class Release:
    version: str
    """That of the real server from which its tables and recorded answers come."""
    habits: frozenset[str] = frozenset()
    """What it does unlike the default release, where no gate decides that. Code asks with `has`."""

    @property
    def minor(self) -> str:
        return self.version[1:].rpartition(".")[0]


DEFAULT = Release("v1.34.3")
_HABITS_OF_1_33 = (
    "field errors show Go's syntax",  # We do not copy this, and the scenarios leave those messages out.
    "a container has no restart policy",
    "a memory limit shrinks only with a restart",
    "a missing object's UID is a failed precondition",
    "a terminating CRD allows no create",
    "an autoscaler's target needs no group",
    "AppArmor fields are copied to annotations",
    "CEL has no semver",
    "no warning of an unknown format",
    "no warning of what a headless Service ignores",
    "StatefulSet templates are not validated",
)
RELEASES = {each.minor: each for each in (Release("v1.33.4", frozenset(_HABITS_OF_1_33)), DEFAULT)}
_HABITS = frozenset().union(*(each.habits for each in RELEASES.values()))
OF_UNMARKED_FILES = "1.34"
"""The release in a data file that names none."""

SWITCHABLE = frozenset(
    (
        *("APIResponseCompression", "MatchLabelKeysInPodTopologySpreadSelectorMerge", "PodLevelResources"),
        *("PodObservedGenerationTracking", "PreferSameTrafficDistribution", "WatchList"),
    )
)
"""The gates of which we implement both sides. Any other can only be set to its default."""

_served = DEFAULT
_switched: dict[str, bool] = {}
_tables_read = False


def served() -> Release:
    return _served


def has(habit: str) -> bool:
    if habit not in _HABITS:
        raise KeyError(habit)
    return habit in _served.habits


def enabled(gate: str) -> bool:
    """A gate that the release does not have yet is off."""
    return _switched[gate] if gate in _switched else gate in _gates() and _gates()[gate]["default"]


def stages() -> Mapping[str, str]:
    return {name: gate["stage"] for name, gate in _gates().items()}


def named(text: str) -> Release:
    for release in RELEASES.values():
        if text.removeprefix("v") in (release.minor, f"{release.minor}.x", release.version[1:]):
            return release
    known = ", ".join(f"{release.minor} ({release.version})" for release in RELEASES.values())
    raise UsageError(f"Kubernetes {text} is not implemented; these are: {known}")


def select(release: Release, feature_gates: Sequence[str] = ()) -> None:
    """The gates are written as kube-apiserver takes them: NAME=true."""
    global _served, _switched
    if release != _served and _tables_read:
        raise RuntimeError(f"this process has begun to serve Kubernetes {_served.minor}, and cannot serve another")
    _served = release
    _switched = dict(map(_setting, feature_gates))
    environment.withheld = {"semver", "isSemver"} if has("CEL has no semver") else set()


def switched() -> list[str]:
    """The gates that are not at their default."""
    changed = (name for name, value in _switched.items() if value != _gates()[name]["default"])
    return [f"{name}={str(_switched[name]).lower()}" for name in sorted(changed)]


def read_table(name: str) -> Any:
    global _tables_read
    _tables_read = True
    base, difference = TABLES / f"{name}.json", TABLES / _served.minor / f"{name}.json"
    if _served is DEFAULT or not difference.exists():
        return orjson.loads(base.read_bytes())
    table = orjson.loads(base.read_bytes()) if base.exists() else {}
    return differences.applied(table, orjson.loads(difference.read_bytes()))


def boolean(text: str) -> bool | None:
    """As Go's strconv.ParseBool."""
    if text in ("1", "t", "T", "true", "True", "TRUE"):
        return True
    return False if text in ("0", "f", "F", "false", "False", "FALSE") else None


@functools.cache
def _gates() -> dict[str, Any]:
    gates: dict[str, Any] = read_table("gates")
    return gates


def _setting(text: str) -> tuple[str, bool]:
    name, _, given = (part.strip() for part in re.sub("^(kube)?:", "", text).partition("="))
    if (value := boolean(given)) is None:
        raise UsageError(f"a feature gate is given as NAME=true or NAME=false, not as {text}")
    if name not in _gates():
        raise UsageError(f"Kubernetes {_served.minor} has no feature gate {name!r}")
    if name == "AllBeta" or (value != _gates()[name]["default"] and name not in SWITCHABLE):
        ours = ", ".join(sorted(SWITCHABLE & _gates().keys()))
        raise UsageError(f"the feature gate {name}={given} is not implemented; these can be switched: {ours}")
    return name, value
