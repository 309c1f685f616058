"""Strategic merge patch: a merge patch in which the schema says how each list merges. It never changes its input."""

from collections import deque
from collections.abc import Callable, Hashable
from typing import Any

from fakecp.api.errors import BadRequest, StatusError
from fakecp.api.meta import Object
from fakecp.gocompat import go_values
from fakecp.schema import patches
from fakecp.schema.node import Node

DIRECTIVE = "$patch"
RETAIN_KEYS = "$retainKeys"
DELETE_FROM_LIST = "$deleteFromPrimitiveList"
SET_ORDER = "$setElementOrder"

Identity = Callable[[Any], Hashable]


def merge(node: Node, target: Object, patch: Object) -> Object:
    if DIRECTIVE in patch:
        return _obey(patch)
    merged = _retained(target, patch) if RETAIN_KEYS in patch else dict(target)
    ordered = {_subject(name, "setElementOrder list"): patch[name] for name in patch if name.startswith(SET_ORDER)}
    for name, order in ordered.items():
        _merge_in_order(node.child(name), name, merged, patch, order)
    for name, value in patch.items():
        if name.startswith(DELETE_FROM_LIST):
            _delete_from_list(merged, _subject(name, "primitive list"), value)
        elif name == RETAIN_KEYS or name in ordered or name.startswith(SET_ORDER):
            continue
        elif value is None or (type(value) is not type(merged.get(name)) and _is_directed(value)):
            merged.pop(name, None)
        elif type(value) is not type(merged.get(name)):
            merged[name] = _without_directives(patches.without_nulls(value))
        else:
            merged[name] = _merge_value(node.child(name), merged[name], value)
    return merged


def _obey(patch: Object) -> Object:
    if patch[DIRECTIVE] == "replace":
        return {name: value for name, value in patch.items() if name != DIRECTIVE}
    if patch[DIRECTIVE] == "delete":
        return {}
    raise _unknown_directive(patch)


def _unknown_directive(patch: Object) -> StatusError:
    return StatusError(f"unknown patch type: {go_values.text(patch[DIRECTIVE])} in map: {go_values.text(patch)}")


def _subject(directive: str, what: str) -> str:
    prefix, slash, name = directive.partition("/")
    if not slash or prefix not in (SET_ORDER, DELETE_FROM_LIST):
        raise BadRequest(f"invalid patch format of {what}")
    return name


def _retained(target: Object, patch: Object) -> Object:
    kept = patch[RETAIN_KEYS]
    directives = (RETAIN_KEYS, SET_ORDER, DELETE_FROM_LIST)
    given = [name for name, value in patch.items() if value is not None and not name.startswith(directives)]
    if not isinstance(kept, list) or any(name not in kept for name in given):
        raise BadRequest("invalid patch format of retainKeys")
    return {name: value for name, value in target.items() if name in kept}


def _delete_from_list(merged: Object, name: str, unwanted: Any) -> None:
    if unwanted is None:
        merged.pop(name, None)
    elif isinstance(unwanted, list) and isinstance(merged.get(name), list):
        _check_item_types(merged[name], unwanted)
        gone = set(map(repr, unwanted))
        merged[name] = [item for item in merged[name] if repr(item) not in gone]


def _is_directed(value: Any) -> bool:
    return isinstance(value, dict) and DIRECTIVE in value


def _without_directives(value: Any) -> Any:
    """Where there is nothing to merge with, whatever carries `$patch` is dropped."""
    if isinstance(value, dict):
        return {name: _without_directives(item) for name, item in value.items() if not _is_directed(item)}
    if isinstance(value, list):
        return [_without_directives(item) for item in value if not _is_directed(item)]
    return value


def _merge_value(node: Node, current: Any, patch: Any) -> Any:
    if isinstance(patch, dict):
        return patch if node.patch_strategy == "replace" else merge(node, current, patch)
    if isinstance(patch, list) and "merge" in node.patch_strategy:
        return _merge_list(node, current, patch)
    return patch


def _identity(node: Node) -> Identity:
    def identify(item: Any) -> Hashable:
        if not node.merge_key:
            return repr(item)
        if not isinstance(item, dict):
            raise _wrong_type(item, {})
        if node.merge_key not in item:
            raise StatusError(f"map: {go_values.text(item)} does not contain declared merge key: {node.merge_key}")
        return repr(item[node.merge_key])

    return identify


def _wrong_type(found: Any, wanted: Any) -> StatusError:
    return StatusError(f"expected a {go_values.type_name(wanted)}, but received a {go_values.type_name(found)}")


def _check_item_types(current: list[Any], patch: list[Any]) -> None:
    both = current + patch
    if both and isinstance(both[0], list):
        raise patches.rejected()
    if len(set(map(type, both))) > 1:
        raise StatusError(f"list element types are not identical: {go_values.text([current, patch])}")


def _merge_list(node: Node, current: list[Any], patch: list[Any]) -> list[Any]:
    _check_item_types(current, patch)
    identify = _identity(node)
    if not node.merge_key:
        return _arrange(list({identify(item): item for item in current + patch}.values()), patch, current, identify)
    for item in filter(_is_directed, patch):
        if item[DIRECTIVE] == "merge":
            raise StatusError("merging lists cannot yet be specified in the patch")
        if item[DIRECTIVE] not in ("delete", "replace"):
            raise _unknown_directive(item)
    deleted = {identify(item) for item in patch if _is_directed(item) and item[DIRECTIVE] == "delete"}
    plain = [item for item in patch if not _is_directed(item)]
    if any(_is_directed(item) and item[DIRECTIVE] == "replace" for item in patch):
        return _arrange(plain, [], [], identify)
    merged = [item for item in current if identify(item) not in deleted]
    positions = _positions(merged, identify)
    for item in plain:
        at = positions.setdefault(identify(item), len(merged))
        if at == len(merged):
            merged.append(item)
        else:
            merged[at] = merge(node.element, merged[at], item)
    return _arrange(merged, plain, current, identify)


def _merge_in_order(node: Node, name: str, merged: Object, patch: Object, order: Any) -> None:
    current, given, identify = merged.get(name, []), patch.get(name, []), _identity(node)
    for value in (order, current, given):
        if not isinstance(value, list):
            raise _wrong_type(value, [])
    remaining = map(identify, order)
    if order and not all(identify(item) in remaining for item in given if not _is_directed(item)):
        lists = f"{go_values.text(given)}\n doesn't match {SET_ORDER} list:\n{go_values.text(order)}"
        raise StatusError(f"The order in patch list:\n{lists}\n")
    if name in patch:
        listed = _merge_value(node, current, given) if name in merged else _without_directives(given)
        # Upstream appends into the room that deletions left in the old list, where new items then count as old.
        known, left = _positions(current, identify), _positions(listed, identify)
        before = [item for item in current if identify(item) in left]
        before += [item for item in listed if identify(item) not in known]
        merged[name] = _arrange(listed, order, before[: len(current)], identify)
    elif name in merged:
        merged[name] = _arrange(current, order, current, identify)


def _positions(values: list[Any], identify: Identity) -> dict[Hashable, int]:
    return {identify(item): at for at, item in reversed(list(enumerate(values)))}


def _arrange(merged: list[Any], order: list[Any], before: list[Any], identify: Identity) -> list[Any]:
    """Items that the patch names take its order; the others go ahead of a named one only if they were before."""
    wanted, earlier = _positions(order, identify), _positions(before, identify)
    others = deque(item for item in merged if identify(item) not in wanted)
    arranged = []
    for item in sorted((item for item in merged if identify(item) in wanted), key=lambda item: wanted[identify(item)]):
        while others and earlier.get(identify(others[0]), len(before)) < earlier.get(identify(item), -1):
            arranged.append(others.popleft())
        arranged.append(item)
    return [*arranged, *others]
