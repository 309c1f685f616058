"""YAML as kubectl and the real server read it: JSON values, with go-yaml's idea of a scalar, and sorted keys."""

import base64
import re
from collections.abc import Iterator
from typing import Any

import yaml

from fakecp.files.nesting import MAX_DEPTH
from fakecp.gocompat import go_values

MAX_ALIASED_VALUES = 1_000_000

_WORDS: dict[str, Any] = {
    spelling: value
    for words, value in (("y yes true on", True), ("n no false off", False), ("~ null", None))
    for word in words.split()
    for spelling in (word, word.capitalize(), word.upper())
} | {"": None}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|0[oO][0-7]{1,22}|0[0-7]{0,22}|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]{1,2})?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_TAG = "tag:yaml.org,2002:"


class Reader:
    """Works on the parser's events, because libyaml's composer has no bound on depth."""

    def __init__(self, text: str | bytes) -> None:
        self.repeats: list[str] = []
        """A complaint for each repeated key so far."""
        self._events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = self._aliased = 0

    def documents(self) -> Iterator[Any]:
        """Raises YAMLError or ValueError, and RecursionError past the depth."""
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._value(event, 0)
                next(self._events, None)
                yield value

    def _value(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise RecursionError
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor))
        before = self._values
        self._values += 1
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            self._values += len(event.value) // 16
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(depth + 1)
        else:
            value = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                value.append(self._value(item, depth + 1))
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _alias(self, anchor: str) -> Any:
        if anchor not in self._anchors:
            raise ValueError(f"yaml: unknown anchor '{anchor}' referenced")
        value, count = self._anchors[anchor]
        self._values += count
        self._aliased += count
        if self._aliased > MAX_ALIASED_VALUES:
            raise ValueError("yaml: document contains excessive aliasing")
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, start = self._value(event, depth), next(self._events)
            value = self._value(start, depth)
            if key is None or isinstance(key, dict | list):
                raise ValueError(f"yaml: invalid map key: {go_values.literal(key)}")
            is_merge = key == "<<" and isinstance(event, yaml.ScalarEvent) and event.implicit[0]
            for name, item in _merged(value) if is_merge else [(key, value)]:
                if (spelt := name if type(name) is str else go_values.text(name)) in members:
                    line = start.start_mark.line + 1
                    self.repeats.append(f"line {line}: key {go_values.literal(name)} already set in map")
                members[spelt] = item
        return dict(sorted(members.items()))


def _merged(value: Any) -> list[tuple[Any, Any]]:
    sources = value if isinstance(value, list) else [value]
    if not all(isinstance(source, dict) for source in sources):
        raise ValueError("yaml: map merge requires map or sequence of maps as the value")
    return [member for source in reversed(sources) for member in source.items()]


def _scalar(event: yaml.ScalarEvent) -> Any:
    text: str = event.value
    if event.tag == f"{_TAG}binary":
        return base64.b64decode(text).decode(errors="replace")
    if not event.implicit[0] and event.tag not in [f"{_TAG}{name}" for name in ("int", "float", "bool", "null")]:
        return text
    if text in _WORDS:
        return _WORDS[text]
    if _NOT_FINITE.fullmatch(text):
        raise ValueError(f"json: unsupported value: {text}")
    return _number(text) if text[0] in "+-.0123456789" and len(text) < 100 else text


def _number(text: str) -> Any:
    digits = text.replace("_", "")
    if _INTEGER.fullmatch(digits):
        whole = int(digits, 8 if re.fullmatch("[-+]?0[0-7]+", digits) else 0)
        if -(2**63) <= whole < 2**64:
            return whole
    if not _FLOAT.fullmatch(digits):
        return text
    number = float(digits)
    return int(number) if number.is_integer() and abs(number) < 2**63 else number
