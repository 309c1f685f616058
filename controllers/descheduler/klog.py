"""Log lines as klog writes them, in text or JSON."""

import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from fakecp.api.field import quote
from fakecp.sdk.clock import Clock


@dataclass
class Log:
    write: Callable[[str], None]
    clock: Clock
    verbosity: int = 0
    as_json: bool = False

    def info(self, level: int, message: str, /, **values: object) -> None:
        if level <= self.verbosity:
            self._emit(level, message, values)

    def error(self, error: object, message: str, /, **values: object) -> None:
        self._emit(None, message, {"err": str(error)} | values)

    def _emit(self, level: int | None, message: str, values: Mapping[str, object]) -> None:
        now, frame = self.clock.now(), sys._getframe(2)
        caller = f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
        plain = {name: _plain(value) for name, value in values.items()}
        if self.as_json:
            header = {"ts": now * 1000, "caller": caller, "msg": message} | ({} if level is None else {"v": level})
            self.write(_compact(header | plain))
            return
        stamp = f"{time.strftime('%m%d %H:%M:%S', time.gmtime(now))}.{int(now % 1 * 1e6):06}"
        pairs = "".join(f" {name}={quote(v) if isinstance(v, str) else _compact(v)}" for name, v in plain.items())
        self.write(f"{'E' if level is None else 'I'}{stamp}       1 {caller}] {quote(message)}{pairs}")


def _plain(value: object) -> object:
    return value if isinstance(value, int | float | dict | list) else str(value)


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
