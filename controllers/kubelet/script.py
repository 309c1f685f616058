"""What the `fakecp.test/` annotations of a pod or a node say."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from fakecp.api import meta, quantity, times
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import commands

PREFIX = "fakecp.test/"
Reader = Callable[[str], Any]


def amount(text: str) -> int:
    value = quantity.parse(text.strip()).value
    if not 0 <= value <= quantity.MAX_INT64:
        raise ValueError("it must lie between 0 and 8Ei")
    return value


def millicores(text: str) -> int:
    if amount(text) > 10**6:
        raise ValueError("it must not exceed a million CPUs")
    return quantity.parse(text.strip()).milli


def duration(text: str) -> float:
    if (seconds := times.parse_duration(text.strip())) < 0:
        raise ValueError("it must not be negative")
    return seconds


def _exit_code(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text.strip()) or int(text) > 255:
        raise ValueError("an exit code is a number from 0 to 255")
    return int(text)


def _one_of(**choices: bool) -> Reader:
    def read(text: str) -> bool:
        if text not in choices:
            raise ValueError(f"it must be {' or '.join(map(quote, choices))}")
        return choices[text]

    return read


_USAGE: dict[str, Reader] = {
    "cpu-usage": millicores,
    "memory-usage": amount,
    "ephemeral-storage-usage": amount,
    "inode-usage": amount,
    "pid-usage": amount,
}
_ON_PODS: dict[str, Reader] = _USAGE | {
    "log-usage": amount,
    "volume-usage": amount,
    "started-after": duration,
    "ready-after": duration,
    "ready": _one_of(true=True, false=False),
    "run-for": duration,
    "stop-after": duration,
    "exit-code": lambda text: [_exit_code(code) for code in text.split(",")],
    "exit-now": _exit_code,
    "termination-message": str,
    "image-pull-error": str,
    "logs": str,
    "exec": commands.read_replies,
}
_ON_NODES: dict[str, Reader] = _USAGE | {
    "imagefs-usage": amount,
    "imagefs-inode-usage": amount,
    "not-ready": str,
    "kubelet": _one_of(on=True, off=False),
    "kubelet-config": str,
}


class Script:
    """`fakecp.test/NAME` is about the whole object, and `fakecp.test/NAME.PART` about one container or volume."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], Any] = {}
        self.problems: list[str] = []

    def get(self, name: str, part: str = "", default: Any = None) -> Any:
        return self.values.get((name, part), default)

    def inherited(self, name: str, part: str, default: Any = None) -> Any:
        """The part's own value, or else that of the whole."""
        return self.get(name, part, self.get(name, "", default))


def key_of(name: str, part: str) -> str:
    return f"{PREFIX}{name}.{part}" if part else PREFIX + name


def of_pod(pod: Object) -> Script:
    def parts(name: str) -> Collection[str]:
        if name == "volume-usage":
            return [volume["name"] for volume in pod["spec"].get("volumes", ())]
        groups = ("initContainers", "containers", "ephemeralContainers")
        return ["", *(container["name"] for group in groups for container in pod["spec"].get(group, ()))]

    return _read(pod, _ON_PODS, parts)


def of_node(node: Object) -> Script:
    return _read(node, _ON_NODES, lambda name: [""])


def _read(obj: Object, readers: Mapping[str, Reader], parts: Callable[[str], Collection[str]]) -> Script:
    script = Script()
    for key, text in meta.annotations(obj).items():
        if not key.startswith(PREFIX):
            continue
        name, _, part = key.removeprefix(PREFIX).partition(".")
        if name not in readers:
            script.problems += _misspelt(key, name, readers)
        elif part not in parts(name):
            known = ", ".join(key_of(name, each) for each in parts(name)) or "none"
            script.problems.append(f"Annotation {key} is ignored: those that fit this {obj['kind']} are {known}")
        else:
            try:
                script.values[name, part] = readers[name](text)
            except ValueError as error:
                script.problems.append(f"Annotation {key} is ignored: cannot read {quote(text[:100])}: {error}")
    return script


def _misspelt(key: str, name: str, known: Collection[str]) -> list[str]:
    """Other names may belong to other parts of fakecp."""
    import difflib

    similar = difflib.get_close_matches(name, known, n=1, cutoff=0.75)
    return [f"Annotation {key} is unknown: did you mean {PREFIX}{each}?" for each in similar]
