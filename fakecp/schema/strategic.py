"""Strategic merge patch: a merge patch in which the schema says how each list merges. It never changes its input."""

from collections.abc import Callable
from typing import Any

from fakecp.api.errors import BadRequest, StatusError
from fakecp.api.meta import Object
from fakecp.schema.node import Node

DIRECTIVE = "$patch"
RETAIN_KEYS = "$retainKeys"
DELETE_FROM_LIST = "$deleteFromPrimitiveList/"
SET_ORDER = "$setElementOrder/"


def merge(node: Node, target: Object, patch: Object) -> Object:
    directive = patch.get(DIRECTIVE)
    if directive == "replace":
        return {name: value for name, value in patch.items() if name != DIRECTIVE}
    if directive == "delete":
        return {}
    if directive is not None:
        raise StatusError(f"unknown patch type: {directive} in map: {patch}")
    merged = dict(target)
    if RETAIN_KEYS in patch:
        retained = _directive_list(patch[RETAIN_KEYS], "retainKeys")
        merged = {name: value for name, value in merged.items() if name in retained}
    for name, value in patch.items():
        if name.startswith(DELETE_FROM_LIST):
            listed, unwanted = name.removeprefix(DELETE_FROM_LIST), _directive_list(value, "primitive list")
            merged[listed] = [item for item in merged.get(listed) or () if item not in unwanted]
        elif value is None:
            merged.pop(name, None)
        elif name != RETAIN_KEYS and not name.startswith(SET_ORDER):
            merged[name] = _merge_value(node.child(name), merged.get(name), value)
    for name, order in patch.items():
        if name.startswith(SET_ORDER) and isinstance(merged.get(listed := name.removeprefix(SET_ORDER)), list):
            order = _directive_list(order, "setElementOrder list")
            merged[listed] = _arrange(merged[listed], order, target.get(listed) or [], _identity(node.child(listed)))
    return merged


def _directive_list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise BadRequest(f"invalid patch format of {what}")
    return value


def _merge_value(node: Node, current: Any, patch: Any) -> Any:
    if isinstance(patch, dict):
        return merge(node, current if isinstance(current, dict) else {}, patch)
    if isinstance(patch, list) and "merge" in node.patch_strategy:
        return _merge_list(node, current or [], patch)
    return patch


def _identity(node: Node) -> Callable[[Any], str]:
    def identify(item: Any) -> str:
        if not node.merge_key:
            return repr(item)
        if not isinstance(item, dict) or node.merge_key not in item:
            raise StatusError(f"map: {item} does not contain declared merge key: {node.merge_key}")
        return repr(item[node.merge_key])

    return identify


def _merge_list(node: Node, current: list[Any], patch: list[Any]) -> list[Any]:
    identify = _identity(node)
    plain = [item for item in patch if not (isinstance(item, dict) and DIRECTIVE in item)]
    directed = [item for item in patch if isinstance(item, dict) and DIRECTIVE in item]
    if any(item[DIRECTIVE] == "replace" for item in directed):
        return plain
    deleted = {identify(item) for item in directed if item[DIRECTIVE] == "delete"}
    merged = [item for item in current if identify(item) not in deleted]
    for item in plain:
        position = next((at for at, other in enumerate(merged) if identify(other) == identify(item)), None)
        if position is None:
            merged.append(_merge_value(node.element, None, item))
        else:
            merged[position] = _merge_value(node.element, merged[position], item)
    return _arrange(merged, plain, current, identify)


def _arrange(merged: list[Any], order: list[Any], before: list[Any], identify: Callable[[Any], str]) -> list[Any]:
    """Items that the patch names take its order; the others go ahead of a named one only if they were before."""
    wanted = {identify(item): at for at, item in reversed(list(enumerate(order)))}
    earlier = {identify(item): at for at, item in reversed(list(enumerate(before)))}
    others = [item for item in merged if identify(item) not in wanted]
    arranged = []
    for item in sorted((item for item in merged if identify(item) in wanted), key=lambda item: wanted[identify(item)]):
        while others and earlier.get(identify(others[0]), len(before)) < earlier.get(identify(item), -1):
            arranged.append(others.pop(0))
        arranged.append(item)
    return arranged + others
