"""`--runtime-config`: which of kube-apiserver's own resources are served."""

import re
from collections.abc import Sequence

from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.schema import builtin, releases

OPTIONAL = (
    "autoscaling/v1",
    "batch/v1",
    "certificates.k8s.io/v1",
    "events.k8s.io/v1",
    "policy/v1",
    "resource.k8s.io/v1",
)
"""The server and its controllers work without these, or without any of their resources."""
_AS_IT_IS = {"api/ga": True, "api/beta": False, "api/alpha": False}
_KEY = re.compile(r"(?:api/|/)?(?P<version>(?:[-a-z0-9.]+/)??v[0-9]\w*)(?:/(?P<plural>[a-z]+))?")


def resources(settings: Sequence[str]) -> dict[str, list[Object]]:
    """The table of that name, less what is switched off. A resource's own setting goes before its version's."""
    table: dict[str, list[Object]] = builtin.table("resources")
    wanted = dict(filter(None, (_setting(text, table) for text in settings)))

    def is_on(version: str, entry: Object) -> bool:
        return wanted.get((version, entry["name"].partition("/")[0]), wanted.get((version, ""), True))

    kept = {version: [entry for entry in entries if is_on(version, entry)] for version, entries in table.items()}
    return {version: entries for version, entries in kept.items() if entries}


def _setting(text: str, table: dict[str, list[Object]]) -> tuple[tuple[str, str], bool] | None:
    key, _, given = (part.strip() for part in text.partition("="))
    value, match = releases.boolean(given or "true"), _KEY.fullmatch(key)
    if value is None or not (match or key in ("api/all", *_AS_IT_IS)):
        raise UsageError(f"--runtime-config takes GROUP/VERSION[/RESOURCE]=true or false, not {text}")
    if _AS_IT_IS.get(key) == value:
        return None
    if match:
        version, plural = match["version"], match["plural"] or ""
        is_served = any(plural in ("", entry["name"]) for entry in table.get(version, ()))
        if is_served and (value or version in OPTIONAL):
            return (version, plural), value
        groups = {each.rpartition("/")[0] for each in (*table, *OPTIONAL)}
        if not value and version not in table and version.rpartition("/")[0] in groups:
            return None
    optional = ", ".join(version for version in OPTIONAL if version in table)
    raise UsageError(
        f"--runtime-config {text} is not implemented: Kubernetes {releases.served().minor} is served with its default "
        f"APIs, of which these can be switched off: {optional}"
    )
