"""What a URL and a method ask of a resource."""

import re
import urllib.parse
from collections.abc import Mapping
from typing import NamedTuple

from fakecp.api import field_selectors, labels, names
from fakecp.api.errors import BadRequest
from fakecp.registry import options

_VERBS = {"POST": "create", "GET": "get", "HEAD": "get", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
_BROKEN_PARAMETER = re.compile(";|%(?![0-9a-fA-F]{2})")


class Target(NamedTuple):
    group: str
    version: str
    namespace: str
    plural: str
    name: str
    subresource: str
    rest: str
    """What follows the subresource, as in `proxy/stats/summary`."""
    watch_prefix: bool


def parse(path: str) -> Target | None:
    """None for a path that names no resource."""
    _, root, *parts = path.split("/")
    if root == "api":
        parts.insert(0, "")
    if root not in ("api", "apis") or len(parts) < 3:
        return None
    group, version, *parts = parts
    if watch_prefix := parts[0] == "watch" and len(parts) > 1:
        del parts[0]
    namespace = ""
    if parts[0] == "namespaces" and len(parts) > 2 and parts[2] not in ("status", "finalize"):
        _, namespace, *parts = parts
    plural, name, subresource = [*parts, "", ""][:3]
    return Target(group, version, namespace, plural, name, subresource, "/".join(parts[3:]), watch_prefix)


def parse_query(text: str) -> dict[str, str]:
    """As in Go, the first of a repeated parameter counts, and one that cannot be read is passed over."""
    pairs = (part.partition("=") for part in reversed(text.split("&")) if part and not _BROKEN_PARAMETER.search(part))
    return {urllib.parse.unquote_plus(name): urllib.parse.unquote_plus(value) for name, _, value in pairs}


def verb(method: str, target: Target, query: Mapping[str, str]) -> str:
    named = _VERBS.get(method, "")
    if named == "get" and (target.watch_prefix or (not target.name and options.flag(query, "watch"))):
        return "watch"
    return named if target.name else {"get": "list", "delete": "deletecollection"}.get(named, named)


def selected_name(query: Mapping[str, str]) -> str:
    """A list or watch of one name is authorized by that name, if all of its options can be read."""
    if "fieldSelector" not in query:
        return ""
    try:
        terms = field_selectors.parse(query["fieldSelector"])
        labels.parse(query.get("labelSelector", ""))
        for number in ("limit", "timeoutSeconds"):
            options.integer(query, number)
    except (ValueError, BadRequest):
        return ""
    name = field_selectors.required(terms, "metadata.name")
    return "" if names.path_segment(name) else name
