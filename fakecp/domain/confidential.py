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


def values(*objects: Any) -> Iterator[str]:
    """Without recursion, since a refused body may be nested to any depth."""
    # Each value comes with the key that makes it confidential, if it lies below one.
    pending: list[tuple[str, Any]] = [("", each) for each in objects]
    while pending:
        below, value = pending.pop()
        if isinstance(value, list):
            pending += ((below, _variable(each) if below else each) for each in value)
        # A schema describes environments and holds none.
        elif isinstance(value, dict) and value.get("kind") != "CustomResourceDefinition":
            members = (key for key in value if key != "managedFields" and (below or not is_copy(value[key])))
            pending += ((below or (key if holds_values(value, key) else ""), value[key]) for key in members)
        elif below and isinstance(value, str):
            yield value
            if below == "data":
                with contextlib.suppress(ValueError):
                    yield base64.b64decode(value).decode()


def _variable(item: Any) -> Any:
    """Without its name, whether it is a map or NAME=VALUE."""
    if isinstance(item, dict):
        return {key: each for key, each in item.items() if key not in _NO_VALUES}
    return item.partition("=")[2] or item if isinstance(item, str) else item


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
    return blank(message, {spelt for secret in values(*objects) for spelt in spellings(secret)})
