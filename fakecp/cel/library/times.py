"""Timestamps and durations."""

import functools
import operator
import re
import zoneinfo
from collections.abc import Callable
from datetime import datetime, timedelta, timezone, tzinfo

from fakecp.cel.library import conversions, operators
from fakecp.cel.library.overloads import Library
from fakecp.cel.values import NANOS, Duration, EvalError, Timestamp
from fakecp.gocompat import times

LIBRARY = Library()
_function, _method = LIBRARY.function, LIBRARY.method
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_EARLIEST, _LATEST = -62135596800, 253402300799
_PARTS: dict[str, Callable[[datetime], int]] = {
    "getFullYear": lambda moment: moment.year,
    "getMonth": lambda moment: moment.month - 1,
    "getDayOfYear": lambda moment: moment.timetuple().tm_yday - 1,
    "getDayOfMonth": lambda moment: moment.day - 1,
    "getDate": lambda moment: moment.day,
    "getDayOfWeek": lambda moment: moment.isoweekday() % 7,
    "getHours": lambda moment: moment.hour,
    "getMinutes": lambda moment: moment.minute,
    "getSeconds": lambda moment: moment.second,
    "getMilliseconds": lambda moment: moment.microsecond // 1000,
}


def _timestamp(nanos: int) -> Timestamp:
    if not _EARLIEST <= nanos // NANOS <= _LATEST:
        raise EvalError("timestamp overflow")
    return Timestamp(nanos)


def _duration(nanos: int) -> Duration:
    return Duration(operators.checked_int(nanos))


def parse_timestamp(text: str) -> Timestamp:
    fraction = re.search(r"[.,]([0-9]+)", text)
    try:
        seconds = times.parse_timestamp(text.replace(fraction[0], "", 1) if fraction else text)
    except ValueError:
        conversions.refuse("google.protobuf.Timestamp")
    return _timestamp(int(seconds) * NANOS + (int(fraction[1][:9].ljust(9, "0")) if fraction else 0))


def parse_duration(text: str) -> Duration:
    try:
        return Duration(times.parse_nanoseconds(text))
    except ValueError:
        conversions.refuse("google.protobuf.Duration")


def _fraction(nanos: int) -> str:
    return f".{nanos % NANOS:09}".rstrip("0").rstrip(".")


def timestamp_text(nanos: Timestamp) -> str:
    return f"{times.timestamp(nanos // NANOS)[:-1]}{_fraction(nanos)}Z"


def duration_text(nanos: Duration) -> str:
    return f"{'-' if nanos < 0 else ''}{abs(nanos) // NANOS}{_fraction(abs(nanos))}s"


def _zone(name: str) -> tzinfo:
    try:
        if offset := re.fullmatch(r"([-+]?)([0-9]{1,2}):([0-9]{1,2})", name):
            return timezone(timedelta(hours=int(offset[2]), minutes=int(offset[3])) * (-1 if offset[1] == "-" else 1))
        return zoneinfo.ZoneInfo(name or "UTC")
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        raise EvalError(f"unknown time zone {name}") from None


def _part(read: Callable[[datetime], int], nanos: Timestamp, zone: str = "00:00") -> int:
    try:
        return read((_EPOCH + timedelta(microseconds=nanos // 1000)).astimezone(_zone(zone)))
    except OverflowError:
        raise EvalError("timestamp overflow") from None


_function("timestamp", "string -> timestamp", parse_timestamp)
_function("timestamp", "int -> timestamp", lambda seconds: _timestamp(seconds * NANOS))
_function("duration", "string -> duration", parse_duration)
_function("int", "timestamp -> int", lambda nanos: nanos // NANOS)
_function("int", "duration -> int", int)
_function("string", "timestamp -> string", timestamp_text)
_function("string", "duration -> string", duration_text)
_function("_+_", "duration, duration -> duration", operators.then(operator.add, _duration))
_function("_+_", "duration, timestamp -> timestamp", operators.then(operator.add, _timestamp))
_function("_+_", "timestamp, duration -> timestamp", operators.then(operator.add, _timestamp))
_function("_-_", "duration, duration -> duration", operators.then(operator.sub, _duration))
_function("_-_", "timestamp, duration -> timestamp", operators.then(operator.sub, _timestamp))
_function("_-_", "timestamp, timestamp -> duration", operators.then(operator.sub, _duration))
for _name, _read in _PARTS.items():
    _method(_name, "timestamp -> int", functools.partial(_part, _read))
    _method(_name, "timestamp, string -> int", functools.partial(_part, _read))
for _name, _unit in (("Hours", 3600 * NANOS), ("Minutes", 60 * NANOS), ("Seconds", NANOS), ("Milliseconds", 10**6)):
    _method(f"get{_name}", "duration -> int", functools.partial(operators.quotient, right=_unit))
