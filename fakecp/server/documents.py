"""Parse a JSON or YAML body, and notice the repeated keys that a parser passes over in silence."""

import json
import re
from collections.abc import Iterator
from typing import Any

import orjson

from fakecp.files import nesting
from fakecp.gocompat import json_errors
from fakecp.registry.request import Source

_SURROGATE = re.compile("[\ud800-\udfff]")


class _Pairs(list[tuple[str, Any]]):
    """A JSON object as it was written."""


def read_json(body: bytes, *, merges_repeats: bool = False) -> tuple[Any, Source]:
    """Go decodes a repeated object into the first one where there is a type for it. Raises ValueError."""
    try:
        value = orjson.loads(body)
        # Every key has its colon, so none was lost if the count holds.
        if nesting.encoded(value).count(b":") == body.count(b":"):
            return value, Source(len(body))
    except orjson.JSONDecodeError:
        pass
    pairs = _written(body)
    keys = list(_keys(pairs, ""))
    value = _value(pairs, merges_repeats)
    nesting.encoded(value)
    return value, Source(len(body), keys if any(repeated for _, repeated in keys) else ())


def read_yaml(body: bytes) -> tuple[Any, Source]:
    """Raises ValueError."""
    from fakecp.files import yaml_text

    try:
        value, repeats = yaml_text.request_body(body)
    except RecursionError:
        raise nesting.too_deep() from None
    nesting.encoded(value)
    return value, Source(len(body), repeats=repeats, start=body[:31])


def read_applied(body: bytes) -> tuple[Any, Source]:
    """Nearly every applied "YAML" is JSON, which is far quicker to read."""
    try:
        value, source = read_json(body)
    except ValueError:
        return read_yaml(body)
    return read_yaml(body) if source.keys else (value, source)


def _written(body: bytes) -> Any:
    """The slow parser, which like Go's lets broken UTF-8 and half a surrogate pair pass."""

    def refuse(constant: str) -> None:
        raise ValueError(f"invalid character '{constant[0]}' looking for beginning of value")

    def whole(digits: str) -> int | float:
        return int(digits) if len(digits) <= 20 and -(2**63) <= int(digits) < 2**64 else float(digits)

    text = body.decode(errors="replace")
    try:
        return json.JSONDecoder(object_pairs_hook=_Pairs, parse_constant=refuse, parse_int=whole).decode(text)
    except RecursionError:
        raise nesting.too_deep() from None
    except json.JSONDecodeError as error:
        raise ValueError(json_errors.as_go_says(error)) from None


def _keys(value: Any, path: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    if depth > nesting.MAX_DEPTH:
        raise nesting.too_deep()
    if isinstance(value, _Pairs):
        seen = set()
        for name, item in value:
            inner = _SURROGATE.sub("\ufffd", f"{path}.{name}" if path else name)
            yield inner, name in seen
            seen.add(name)
            yield from _keys(item, inner, depth + 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _keys(item, f"{path}[{index}]", depth + 1)


def _value(value: Any, merges_repeats: bool) -> Any:
    if isinstance(value, _Pairs):
        members: dict[str, Any] = {}
        for name, item in value:
            earlier = members.get(name)
            joins = merges_repeats and isinstance(item, _Pairs) and isinstance(earlier, _Pairs)
            members[name] = _Pairs([*members[name], *item]) if joins else item
        return {_value(name, False): _value(item, merges_repeats) for name, item in members.items()}
    if isinstance(value, list):
        return [_value(item, merges_repeats) for item in value]
    return _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value
