"""An object as a flat table of its values, which is how objects are compared and changes are told."""

from collections.abc import Iterator
from typing import Any

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object

Path = tuple[str, ...]
Leaves = dict[Path, Any]

_BOOKKEEPING = ("resourceVersion", "managedFields", "generation")
_SHOWN_LENGTH = 200


def title(obj: Object) -> str:
    return f"{obj['kind']} {meta.key(obj)}"


def of(obj: Object) -> Leaves:
    """Without what the server itself changes at each write. An empty list or map has no value in it."""
    finalizers = dict.fromkeys(meta.finalizers(obj), "present")
    return dict(_leaves(meta.with_metadata(obj, **dict.fromkeys(_BOOKKEEPING), finalizers=finalizers), ()))


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for name, child in value.items():
            yield from _leaves(child, (*path, name))
    elif isinstance(value, list):
        # The order of conditions means nothing, and depends on which was set first.
        types = [meta.dig(each, "type") for each in value] if path[-1] == "conditions" else []
        is_keyed = all(isinstance(each, str) for each in types) and len(set(types)) == len(value)
        for key, child in zip(types if is_keyed else range(len(value)), value, strict=True):
            yield from _leaves(child, (*path, f"[{key}]"))
    elif value is not None:
        yield path, value


def text(path: Path) -> str:
    return "".join(step if step.startswith("[") else f".{step}" for step in path).removeprefix(".")


def shown(kind: str, path: Path, value: Any) -> str | None:
    if value is None:
        return None
    if kind == "Secret" and (path[0] == "data" or path[:2] == ("metadata", "annotations")):
        return "(withheld)"
    encoded = orjson.dumps(value).decode()
    return encoded if len(encoded) <= _SHOWN_LENGTH else encoded[:_SHOWN_LENGTH] + "..."


def changed(before: Object, after: Object) -> list[Path]:
    old, new = of(before), of(after)
    return [path for path in old | new if old.get(path) != new.get(path)]


def taken(before: Object, after: Object) -> Iterator[tuple[str, str]]:
    """Each manager that a write has cost a field, with that field. That takes changing or removing its value."""
    kept = set(_owned(after))
    lost = [each for each in _owned(before) if each not in kept]
    return ((manager, text(path)) for manager, path in lost)


def _owned(obj: Object) -> Iterator[tuple[str, Path]]:
    for entry in meta.of(obj).get("managedFields", ()):
        for path in _owned_paths(entry.get("fieldsV1") or {}, ()):
            yield entry.get("manager", ""), path


def _owned_paths(node: Object, path: Path) -> Iterator[Path]:
    for name, child in node.items():
        if name != ".":
            here = (*path, name[2:] if name.startswith("f:") else f"[{name[2:]}]")
            yield from _owned_paths(child, here) if child else [here]
