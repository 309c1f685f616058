"""State that must not reach the next test is registered here, by the code that makes it."""

from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Resets:
    def __init__(self) -> None:
        self._hooks: list[tuple[Callable[[], object], bool]] = []

    def call(self, hook: Callable[[], object], *, on_restore: bool = True) -> None:
        """At each reset, once the objects are back. Also at the restore of a snapshot, unless that is declined."""
        self._hooks.append((hook, on_restore))

    def run(self, *, is_reset: bool) -> None:
        for hook, on_restore in self._hooks:
            if is_reset or on_restore:
                hook()


class Renewed(Generic[T]):
    """A value that is made anew at each reset and restore."""

    def __init__(self, resets: Resets, make: Callable[[], T]) -> None:
        self._make, self.value = make, make()
        resets.call(self._renew)

    def _renew(self) -> None:
        self.value = self._make()
