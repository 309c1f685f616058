"""A pod or a template as the checks look at it, and the wording that they share."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from fakecp.api import meta
from fakecp.api.meta import Object

Violation = tuple[str, str]
"""Its reason and its detail."""


@dataclass(frozen=True)
class Subject:
    annotations: dict[str, str]
    spec: Object
    minor: int
    """The version of the standard that it is held to."""

    @property
    def containers(self) -> list[Object]:
        groups = ("initContainers", "containers", "ephemeralContainers")
        return [container for group in groups for container in self.spec.get(group) or ()]

    @property
    def is_exempt_as_windows(self) -> bool:
        return self.minor >= 25 and meta.dig(self.spec, "os", "name") == "windows"

    def of_pod(self, *path: str) -> Any:
        return meta.dig(self.spec, "securityContext", *path)

    def of_containers(self, *path: str) -> list[tuple[str, Any]]:
        """Each container's name with a value from its securityContext, which is None where it is not set."""
        return [(each["name"], meta.dig(each, "securityContext", *path)) for each in self.containers]

    def setters(self, is_bad: Callable[[Any], object], *path: str, with_pod: bool = True) -> tuple[str, list[Any]]:
        """Who sets a bad value, as in `pod and container "a"`, and those values."""
        found = [(name, value) for name, value in self.of_containers(*path) if value is not None and is_bad(value)]
        who, values = [named("container", [name for name, _ in found])] if found else [], [value for _, value in found]
        if with_pod and (value := self.of_pod(*path)) is not None and is_bad(value):
            who, values = ["pod", *who], [value, *values]
        return " and ".join(who), values


def quoted(items: Iterable[str]) -> str:
    return ", ".join(f'"{item}"' for item in items)


def plural(noun: str, items: Collection[object]) -> str:
    return noun if len(items) == 1 else f"{noun}s"


def named(noun: str, items: Collection[str]) -> str:
    return f"{plural(noun, items)} {quoted(items)}"


def uses(noun: str, users: Collection[str]) -> str:
    return f"{named(noun, users)} {'uses' if len(users) == 1 else 'use'}"
