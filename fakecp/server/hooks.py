"""What the extensions add to serving HTTP. Each part is imported when it is first needed."""

import functools
from collections.abc import Callable, Sequence

from fakecp.sdk import modules
from fakecp.sdk.controller import Host
from fakecp.sdk.extension import Extension
from fakecp.sdk.resets import Resets
from fakecp.sdk.serving import Answered, ReadinessCheck, RequestObserver


class Hooks:
    def __init__(self, extensions: Sequence[Extension], host: Host, resets: Resets) -> None:
        self._host = host
        self.readiness_checks = {
            name: functools.partial(self._check, check)
            for extension in extensions
            for name, check in extension.readiness_checks.items()
        }
        self._makers = [make for extension in extensions for make in extension.request_observers]
        self.is_observed = bool(self._makers)
        self._observers: list[RequestObserver] = []
        resets.call(self._observers.clear)

    def tell(self, answered: Answered) -> None:
        if not self._observers:
            makers: list[Callable[[Host], RequestObserver]] = [modules.resolve(make) for make in self._makers]
            self._observers += [make(self._host) for make in makers]
        for observe in self._observers:
            observe(answered)

    def _check(self, lazy: ReadinessCheck | str) -> str:
        check: ReadinessCheck = modules.resolve(lazy)
        return check(self._host)
