"""What is never shown: the values of Secrets and environment variables, where they stand or are quoted."""

import base64
import contextlib
import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from fakecp.api.meta import Object

HIDDEN = "(hidden)"
SHORTEST = 6
"""A shorter value is not looked for in other text: it would be found in words that have nothing to do with it."""

_ENVIRONMENT = r"(?:env|\w+Env)(?:s|Vars?|ironment(?:Variables)?)?"
_ENVIRONMENT_KEY = re.compile(_ENVIRONMENT)
_IN_JSON = re.compile(rf'"(?:{_ENVIRONMENT}|data|stringData)\\*": ?[\[{{]')
_NO_VALUES = ("name", "valueFrom")


def holds_values(parent: Object, key: str) -> bool:
    """In an object of any kind, since custom resources embed pod templates and Secrets."""
    value = parent.get(key)
    if isinstance(value, dict | list):
        return _names_environment(key) or (key in ("data", "stringData") and parent.get("kind") == "Secret")
    return is_copy(value) or (key == "key" and "termination" in parent)


def is_copy(value: Any) -> bool:
    """kubectl and operators keep the whole object as JSON in an annotation."""
    return isinstance(value, str) and value.startswith("{") and _IN_JSON.search(value) is not None


@functools.lru_cache(maxsize=1024)
def _names_environment(key: str) -> bool:
    return _ENVIRONMENT_KEY.fullmatch(key) is not None


def values(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from values(each)
    # A schema describes environments and holds none.
    elif isinstance(value, dict) and value.get("kind") != "CustomResourceDefinition":
        for key, each in value.items():
            if key == "managedFields":
                continue
            if not holds_values(value, key):
                yield from values(each)
            elif not is_copy(each):
                yield from _texts(each, encoded=key == "data")


def _texts(value: Any, *, encoded: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield value
        if encoded:
            with contextlib.suppress(ValueError):
                yield base64.b64decode(value).decode()
    elif isinstance(value, dict):
        for each in value.values():
            yield from _texts(each, encoded=encoded)
    elif isinstance(value, list):
        for each in value:
            if isinstance(each, dict):
                yield from _texts({key: each[key] for key in each if key not in _NO_VALUES}, encoded=encoded)
            elif isinstance(each, str):
                yield each.partition("=")[2] or each


def spellings(secret: str) -> set[str]:
    """As it is, line by line, in base64, and as JSON, Go and Python quote it."""
    plain = {secret, *map(str.strip, secret.splitlines())}
    quoted = {orjson.dumps(each).decode()[1:-1] for each in plain} | {repr(each)[1:-1] for each in plain}
    forms = {*plain, *quoted, base64.b64encode(secret.encode()).decode()} if len(secret) >= SHORTEST else ()
    return {each for each in forms if len(each) >= SHORTEST}


def blank(text: str, spelt: Iterable[str]) -> str:
    for each in sorted((each for each in spelt if each in text), key=len, reverse=True):
        text = text.replace(each, HIDDEN)
    return text


def refusal(message: str, *objects: Any) -> str:
    """A refusal's message without what it quotes of these objects. Some quote all of one, or a diff of two."""
    message = message.partition("\n@@")[0]
    if _IN_JSON.search(message):
        message = f"{message.partition('{')[0]}{{...}}{message.rpartition('}')[2]}"
    return blank(message, {spelt for secret in values(list(objects)) for spelt in spellings(secret)})
