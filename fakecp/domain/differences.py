"""How two versions of an object differ, field by field, without the values that are confidential."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import orjson

from fakecp.api.meta import Object
from fakecp.domain import confidential

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
VALUE_LENGTH = 300
_BOOKKEEPING = {
    "": ("apiVersion", "kind"),
    "metadata": ("name", "namespace", "uid", "resourceVersion", "creationTimestamp", "managedFields"),
    "metadata.annotations": (LAST_APPLIED,),
}
_CONDITION_TIMES = ("lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime", "lastProbeTime")
_ITEM_KEYS = ("name", "type")


class Difference(NamedTuple):
    """None stands for a field that is absent."""

    path: str
    old: Any
    new: Any

    def line(self, before_cutting: Callable[[str], str] = str) -> str:
        """`before_cutting` sees the whole of a value that is too long to be shown."""
        old, new = (_shown(each, before_cutting) for each in (self.old, self.new))
        if self.old is None:
            return f"+ {self.path}: {new}"
        return f"- {self.path}: {old}" if self.new is None else f"~ {self.path}: {old} -> {new}"

    def __str__(self) -> str:
        return self.line()


def between(old: Object, new: Object) -> list[Difference]:
    """Either may be empty. Identity, versions, managedFields and the times of conditions are left out."""
    return list(_of_maps("", old, new, hidden=False))


def _shown(value: Any, before_cutting: Callable[[str], str]) -> str:
    text = value if value is confidential.HIDDEN else orjson.dumps(value).decode()
    if len(text) > VALUE_LENGTH:
        text = before_cutting(text)
    return text if len(text) <= VALUE_LENGTH else f"{text[:VALUE_LENGTH]}..."


def _of_maps(path: str, old: Object, new: Object, *, hidden: bool) -> Iterator[Difference]:
    for key in new | old:
        before, after = old.get(key), new.get(key)
        if not _same(before, after) and key not in _BOOKKEEPING.get(path, _CONDITION_TIMES):
            hides = hidden or confidential.holds_values(old, key) or confidential.holds_values(new, key)
            yield from _of_values(f"{path}.{key}" if path else key, before, after, hidden=hides)


def _same(old: Any, new: Any) -> bool:
    return old == new and type(old) is type(new)


def _of_values(path: str, old: Any, new: Any, *, hidden: bool) -> Iterator[Difference]:
    kinds = {type(each) for each in (old, new) if each is not None}
    if kinds == {dict} and (old or new):
        found = list(_of_maps(path, old or {}, new or {}, hidden=hidden))
        yield from found if old and new else _joined(path, found, added=not old)
    elif kinds == {list} and any(isinstance(each, dict | list) for each in (*(old or ()), *(new or ()))):
        before, after = _labelled(old or [], new or [])
        if before == after and old != new and not path.endswith("conditions"):
            yield Difference(f"{path} (order)", list(before), list(after))
        for label in after | before:
            if not _same(before.get(label), after.get(label)):
                yield from _of_values(f"{path}[{label}]", before.get(label), after.get(label), hidden=hidden)
    elif len(kinds) > 1 and kinds & {dict, list}:
        yield from _of_values(path, old, None, hidden=hidden)
        yield from _of_values(path, None, new, hidden=hidden)
    elif hidden:
        yield Difference(path, *(None if each is None else confidential.HIDDEN for each in (old, new)))
    else:
        yield from _of_lines(path, old, new) if kinds == {str} and old and new else [Difference(path, old, new)]


def _joined(path: str, fields: list[Difference], *, added: bool) -> list[Difference]:
    """A list's item that comes or goes, such as a condition, takes one line if its fields are plain."""
    whole = {each.path[len(path) + 1 :]: each.new if added else each.old for each in fields}
    if not path.endswith("]") or any("." in name or "[" in name for name in whole):
        return fields
    return [Difference(path, None, whole) if added else Difference(path, whole, None)]


def _labelled(old: list[Any], new: list[Any]) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """By name or type where that tells the items apart, so that one more item does not shift the others."""
    for key in _ITEM_KEYS:
        if all(isinstance(each, dict) and isinstance(each.get(key), str) for each in (*old, *new)):
            before, after = ({each[key]: _without(each, key) for each in side} for side in (old, new))
            if (len(before), len(after)) == (len(old), len(new)):
                return before, after
    return dict(enumerate(old)), dict(enumerate(new))


def _without(item: Object, key: str) -> Object:
    return {name: value for name, value in item.items() if name != key}


def _of_lines(path: str, old: str, new: str) -> list[Difference]:
    """Of a file, only the lines that came or went."""
    before, after = dict.fromkeys(old.split("\n")), dict.fromkeys(new.split("\n"))
    lines = [Difference(path, line, None) for line in before if line not in after]
    lines += [Difference(path, None, line) for line in after if line not in before]
    return lines if lines and len(before) + len(after) > 2 else [Difference(path, old, new)]
