"""What a PolicyRule allows, and whether some rules hold all that others grant."""

from collections.abc import Iterable, Iterator, Sequence

from fakecp.api import users
from fakecp.api.meta import Object
from fakecp.api.users import Access

_SHOWN = ("apiGroups", "resources", "nonResourceURLs", "resourceNames", "verbs")


def allows_name(rule: Object, access: Access) -> bool:
    return "resourceNames" not in rule or bool(access.path) or access.name in rule["resourceNames"]


def allows_some_name(rule: Object, access: Access) -> bool:
    if not _lists(rule["verbs"], access.verb):
        return False
    if access.path:
        return _lists_url(rule, access.path)
    subresource = access.subresource
    target = f"{access.resource}/{subresource}" if subresource else access.resource
    return _lists_resource(rule, target, subresource) and _lists(rule.get("apiGroups"), access.group)


def not_held(held: Sequence[Object], granted: Iterable[Object]) -> list[str]:
    """What is granted beyond the held rules, as upstream describes it: sorted, with the verbs of one target merged."""
    on_resources: dict[str, Object] = {}
    on_urls = []
    for right in (right for rule in granted for right in _single_rights(rule)):
        if any(_holds(rule, right) for rule in held):
            continue
        if "nonResourceURLs" in right:
            on_urls.append(right)
        else:
            target: Object = right | {"verbs": []}
            on_resources.setdefault(_describe(target), target)["verbs"] += right["verbs"]
    return sorted({_describe(rule) for rule in (*on_urls, *on_resources.values())})


def count_rights(rules: Iterable[Object]) -> int:
    def size(rule: Object, name: str) -> int:
        return len(rule.get(name) or ())

    return sum(
        size(rule, "verbs")
        * (
            size(rule, "apiGroups") * size(rule, "resources") * (size(rule, "resourceNames") or 1)
            + size(rule, "nonResourceURLs")
        )
        for rule in rules
    )


def _single_rights(rule: Object) -> Iterator[Object]:
    verbs = rule["verbs"] or ()
    for group in rule.get("apiGroups", ()):
        for resource in rule.get("resources", ()):
            for verb in verbs:
                right = {"apiGroups": [group], "resources": [resource], "verbs": [verb]}
                yield from [right | {"resourceNames": [name]} for name in rule.get("resourceNames", ())] or [right]
    for url in rule.get("nonResourceURLs", ()):
        yield from ({"nonResourceURLs": [url], "verbs": [verb]} for verb in verbs)


def _holds(rule: Object, right: Object) -> bool:
    if not _lists(rule["verbs"], right["verbs"][0]):
        return False
    if "nonResourceURLs" in right:
        return _lists_url(rule, right["nonResourceURLs"][0])
    (target,) = right["resources"]
    return (
        _lists(rule.get("apiGroups"), right["apiGroups"][0])
        and _lists_resource(rule, target, target.partition("/")[2])
        and ("resourceNames" not in rule or right.get("resourceNames", [None])[0] in rule["resourceNames"])
    )


def _lists(listed: list[str] | None, wanted: str) -> bool:
    return listed is not None and (wanted in listed or "*" in listed)


def _lists_resource(rule: Object, target: str, subresource: str) -> bool:
    listed = rule.get("resources")
    return _lists(listed, target) or (bool(subresource) and f"*/{subresource}" in (listed or ()))


def _lists_url(rule: Object, path: str) -> bool:
    urls = rule.get("nonResourceURLs", ())
    return any(url == path or (url.endswith("*") and path.startswith(url.rstrip("*"))) for url in urls)


def _describe(rule: Object) -> str:
    titles = {name: name[0].upper() + name[1:] for name in _SHOWN} | {"apiGroups": "APIGroups"}
    return "{" + ", ".join(f"{titles[name]}:{users.quoted(rule[name])}" for name in _SHOWN if rule.get(name)) + "}"
