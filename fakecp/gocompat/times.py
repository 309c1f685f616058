"""Timestamps and durations as Kubernetes writes them. In Python both are seconds, as floats."""

import functools
import re
import time
from datetime import datetime
from fractions import Fraction

from fakecp.api.field import quote

_RFC3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)([.,]\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)
_LAYOUT = (
    *(("2006", r"\d{4}"), ("-", "-"), ("01", r"\d\d"), ("-", "-"), ("02", r"\d\d"), ("T", "T"), ("15", r"\d\d")),
    *((":", ":"), ("04", r"\d\d"), (":", ":"), ("05", r"\d\d([.,]\d+)?"), ("Z07:00", r"Z|[+-]\d\d:\d\d")),
)
_DURATION_PART = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")
_UNIT_NANOS = {"ns": 1, "us": 10**3, "µs": 10**3, "μs": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
_UNIT_NANOS["h"] = 3600 * 10**9
MINUTE, HOUR, DAY, YEAR = 60, 3600, 86400, 365 * 86400


@functools.lru_cache(maxsize=64)
def _whole_second(seconds: int) -> str:
    return "{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z".format(*time.gmtime(seconds))


def timestamp(seconds: float) -> str:
    return _whole_second(int(seconds // 1))


def micro_timestamp(seconds: float) -> str:
    whole, micros = divmod(round(seconds * 1e6), 10**6)
    return f"{_whole_second(whole)[:-1]}.{micros:06}Z"


@functools.lru_cache(maxsize=4096)
def parse_timestamp(text: str) -> float:
    match = _RFC3339.fullmatch(text)
    if match is None:
        raise ValueError(f"parsing time {quote(text)}{_misfit(text)}")
    try:
        whole = datetime.fromisoformat(match[1] + match[3].replace("Z", "+00:00")).timestamp()
    except ValueError as error:
        unit = re.match("year|month|day|hour|minute|second", str(error))
        raise ValueError(
            f"parsing time {quote(text)}: {unit[0] if unit else 'time zone offset hour'} out of range"
        ) from None
    return whole + float("0." + (match[2] or ".0")[1:7])


def _misfit(text: str) -> str:
    """Go names the first part of its layout that does not fit."""
    rest = text
    for part, pattern in _LAYOUT:
        if not (found := re.match(pattern, rest, re.ASCII)):
            return f' as "2006-01-02T15:04:05Z07:00": cannot parse {quote(rest)} as {quote(part)}'
        rest = rest[found.end() :]
    return f": extra text: {quote(rest)}"


def parse_micro_timestamp(text: str) -> float:
    """The fraction has exactly six digits."""
    try:
        seconds, rest = parse_timestamp(text), text[len("2006-01-02T15:04:05") :]
    except ValueError as error:
        raise ValueError(str(error).replace('as "2006-01-02T15:04:05Z', 'as "2006-01-02T15:04:05.000000Z')) from None
    if fraction := re.match(r"[.,]\d{6}", rest):
        rest = rest[fraction.end() :]
    if not fraction or rest[0].isdigit():
        problem = f"cannot parse {quote(rest)} as {quote('Z07:00' if fraction else '.000000')}"
        raise ValueError(f'parsing time {quote(text)} as "2006-01-02T15:04:05.000000Z07:00": {problem}')
    return seconds


def parse_duration(text: str) -> float:
    return parse_nanoseconds(text) / 1e9


def parse_nanoseconds(text: str) -> int:
    """Go's syntax: `90s`, `1h30m`, `1.5h`. Raises ValueError with Go's message."""
    invalid = ValueError(f"time: invalid duration {quote(text)}")
    rest = text[1:] if text[:1] in "+-" else text
    if rest == "0":
        return 0
    if not rest or len(rest) > 200:
        raise invalid
    nanos = 0
    for whole, fraction, unit in _DURATION_PART.findall(rest)[:-1]:
        if not whole and not fraction:
            raise invalid
        if not unit:
            raise ValueError(f"time: missing unit in duration {quote(text)}")
        if unit not in _UNIT_NANOS:
            raise ValueError(f"time: unknown unit {quote(unit)} in duration {quote(text)}")
        nanos += int(Fraction(int(whole + fraction), 10 ** len(fraction)) * _UNIT_NANOS[unit])
    if nanos >= 2**63:
        raise invalid
    return -nanos if text[0] == "-" else nanos


def duration(seconds: float) -> str:
    """As Go prints one: `10s`, `1m20s`, `6h0m0s`."""
    if seconds < 0:
        return "-" + duration(-seconds)
    for unit, size in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if 0 < seconds < size * 1000:
            return f"{round(seconds / size, 6):g}{unit}"
    minutes, rest = divmod(seconds, 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:.9f}".rstrip("0").rstrip(".") + "s"
    return f"{hours}h{minutes}m{tail}" if hours else f"{minutes}m{tail}" if minutes else tail


_AGE_STEPS = (
    (2 * MINUTE, (1, "s"), None),
    (10 * MINUTE, (MINUTE, "m"), (1, "s")),
    (3 * HOUR, (MINUTE, "m"), None),
    (8 * HOUR, (HOUR, "h"), (MINUTE, "m")),
    (2 * DAY, (HOUR, "h"), None),
    (8 * DAY, (DAY, "d"), (HOUR, "h")),
    (2 * YEAR, (DAY, "d"), None),
    (8 * YEAR, (YEAR, "y"), (DAY, "d")),
    (float("inf"), (YEAR, "y"), None),
)


def human_duration(elapsed: float) -> str:
    """As in kubectl's AGE column."""
    if int(elapsed) < -1:
        return "<invalid>"
    seconds = max(int(elapsed), 0)
    (size, unit), finer = next((coarse, fine) for limit, coarse, fine in _AGE_STEPS if seconds < limit)
    count, rest = divmod(seconds, size)
    return f"{count}{unit}" + (f"{rest // finer[0]}{finer[1]}" if finer and rest >= finer[0] else "")


def age(since: str | None, now: float) -> str:
    return human_duration(now - parse_timestamp(since)) if since else "<unknown>"
