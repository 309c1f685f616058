"""What the `fakecp.test/` annotations of a pod or a node say."""

import functools
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from fakecp.api import meta, quantity
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import commands, outcomes
from fakecp.gocompat import times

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


@functools.lru_cache(maxsize=256)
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
    "image-user": str,
    "mount-error": str,
    "real-delays": _one_of(true=True, false=False),
    **dict.fromkeys(outcomes.PROBES.values(), outcomes.read_timeline),
    **dict.fromkeys(outcomes.HOOKS.values(), outcomes.read),
    "logs": str,
    "exec": commands.read_replies,
}
_OF_VOLUMES = ("volume-usage", "mount-error")
_ON_NODES: dict[str, Reader] = _USAGE | {
    "imagefs-usage": amount,
    "imagefs-inode-usage": amount,
    "not-ready": str,
    "kubelet": _one_of(on=True, off=False),
    "kubelet-config": str,
}
_FOR_OTHERS: dict[str, Reader] = {meta.ABSENT_OWNERS.removeprefix(PREFIX): str}
_FOR_OTHERS_ON_NODES: dict[str, Reader] = _FOR_OTHERS | {"psi": _one_of(on=True, off=False)}
_ON_VOLUMES: dict[str, Reader] = {"attach-error": str}
"""These are checked with the rest, but do not steer the kubelet."""


class Problem(NamedTuple):
    key: str
    why: str

    def __str__(self) -> str:
        return f"Annotation {self.key} is ignored: {self.why}"


class Script:
    """`fakecp.test/NAME` is about the whole object, and `fakecp.test/NAME.PART` about one container or volume."""

    __slots__ = ("problems", "values")

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], Any] = {}
        self.problems: list[Problem] = []

    def get(self, name: str, part: str = "", default: Any = None) -> Any:
        return self.values.get((name, part), default)

    def inherited(self, name: str, part: str, default: Any = None) -> Any:
        """The part's own value, or else that of the whole."""
        return self.get(name, part, self.get(name, "", default))


def key_of(name: str, part: str) -> str:
    return f"{PREFIX}{name}.{part}" if part else PREFIX + name


def of_pod(pod: Object, *, may_gain_parts: bool = False) -> Script:
    """`may_gain_parts` is for a template whose pods may get containers or volumes from a webhook."""

    def parts(name: str) -> Collection[str] | None:
        spec = pod.get("spec", {})
        if may_gain_parts:
            return None
        if name in _OF_VOLUMES:
            return [volume["name"] for volume in spec.get("volumes", ())]
        groups = ("initContainers", "containers", "ephemeralContainers")
        fitting = [each["name"] for group in groups for each in spec.get(group, ()) if _can_stage(name, each)]
        return ["", *fitting] if any(_can_stage(name, each) for each in spec.get("containers", ())) else fitting

    return _read(pod, "pod", _ON_PODS, _FOR_OTHERS, parts)


def _can_stage(name: str, container: Object) -> bool:
    """An outcome needs its probe or hook."""
    for members, staged in ((container, outcomes.PROBES), (container.get("lifecycle", {}), outcomes.HOOKS)):
        if name in staged.values():
            return any(staged.get(member) == name for member in members)
    return True


def of_node(node: Object) -> Script:
    return _read(node, "node", _ON_NODES, _FOR_OTHERS_ON_NODES, lambda name: [""])


def of_other(obj: Object) -> Script:
    """Of an object that may hand its annotations on to pods or nodes, as an operator's custom resource may."""
    others = _FOR_OTHERS_ON_NODES | (_ON_VOLUMES if obj.get("kind") == "PersistentVolume" else {})
    return _read(obj, "object", _ON_PODS | _ON_NODES, others, lambda name: None)


def of_rule(settings: Mapping[str, str]) -> Script:
    """Of annotations without their prefix, for pods that are yet to come."""
    pod = {"metadata": {"annotations": {PREFIX + name: text for name, text in settings.items()}}}
    script = _read(pod, "pod", _ON_PODS, {}, lambda name: None)
    unnamed = (name for name in _OF_VOLUMES if (name, "") in script.values)
    script.problems += (Problem(PREFIX + name, f"it needs a volume's name, as in {name}.data") for name in unnamed)
    return script


def _read(
    obj: Object,
    noun: str,
    steering: Mapping[str, Reader],
    others: Mapping[str, Reader],
    parts: Callable[[str], Collection[str] | None],
) -> Script:
    script = Script()
    for key, text in meta.annotations(obj).items():
        if not key.startswith(PREFIX):
            continue
        name, _, part = key.removeprefix(PREFIX).partition(".")
        if (reader := steering.get(name) or others.get(name)) is None:
            script.problems.append(Problem(key, _unknown(name, noun, [*steering, *others])))
        elif (fitting := parts(name)) is not None and part not in fitting:
            known = ", ".join(key_of(name, each) for each in fitting) or "none"
            script.problems.append(Problem(key, f"those that fit this {noun} are {known}"))
        else:
            try:
                value = reader(text)
            except ValueError as error:
                script.problems.append(Problem(key, f"cannot read {quote(text[:100])}: {error}"))
            else:
                script.values |= {(name, part): value} if name in steering else {}
    return script


def _unknown(name: str, noun: str, known: Collection[str]) -> str:
    for place, names in (("pod", _ON_PODS), ("node", _ON_NODES), ("PersistentVolume", _ON_VOLUMES)):
        if name in names:
            return f"it belongs on a {place}, not on {'an' if noun == 'object' else 'a'} {noun}"
    return f"fakecp has no such annotation; the nearest is {PREFIX}{nearest(name, known)}"


def nearest(name: str, known: Collection[str]) -> str:
    import difflib

    return difflib.get_close_matches(name[:100], known, n=1, cutoff=0)[0]
