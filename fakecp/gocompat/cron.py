"""A CronJob's schedule, in the dialect that Kubernetes reads and with its error messages."""

import functools
import itertools
import re
import zoneinfo
from collections.abc import Iterator
from datetime import datetime, timezone, tzinfo
from typing import NamedTuple

from fakecp.api.field import quote
from fakecp.gocompat import times

HORIZON_SECONDS = 6 * times.YEAR
"""A schedule that does not come round within this time never does."""

_DESCRIPTORS = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}


class _Bounds(NamedTuple):
    low: int
    high: int
    names: tuple[str, ...] = ()


_FIELDS = (
    _Bounds(0, 59),
    _Bounds(0, 23),
    _Bounds(1, 31),
    _Bounds(1, 12, ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")),
    _Bounds(0, 6, ("sun", "mon", "tue", "wed", "thu", "fri", "sat")),
)
_STAR = -1
"""Marks a field that was left open. If neither day field is, a day needs to match only one of them."""


class Interval(NamedTuple):
    seconds: int

    def after(self, moment: float) -> int | None:
        return int(moment) + self.seconds

    def latest(self, since: float, until: float) -> int | None:
        rounds = int(until - int(since)) // self.seconds
        return int(since) + rounds * self.seconds if rounds > 0 else None


class Calendar(NamedTuple):
    zone: tzinfo
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    weekdays: frozenset[int]

    def after(self, moment: float) -> int | None:
        """A time that daylight saving skips is missed, and one that it repeats comes twice."""
        when = int(moment) // 60 * 60 + 60
        while when < moment + HORIZON_SECONDS:
            local = datetime.fromtimestamp(when, self.zone)
            to_next_hour = 60 - local.minute
            if not self._is_the_day(local):
                # Stops an hour short of midnight, since the day may be that much shorter.
                minutes = to_next_hour + 60 * max(22 - local.hour, 0)
            elif local.hour not in self.hours:
                minutes = to_next_hour
            elif local.minute not in self.minutes:
                minutes = min((each for each in self.minutes if each > local.minute), default=60) - local.minute
            else:
                return when
            when += 60 * minutes
        return None

    def latest(self, since: float, until: float) -> int | None:
        """The last time after `since` that is not after `until`. It looks back ever further, so a long gap is cheap."""
        span = times.MINUTE
        while True:
            start = max(since, until - span)
            found = max(itertools.takewhile(lambda moment: moment <= until, moments(self, start)), default=None)
            if found is not None or start == since:
                return found
            span *= 8

    def _is_the_day(self, local: datetime) -> bool:
        matches = (local.day in self.days, local.isoweekday() % 7 in self.weekdays)
        return local.month in self.months and (all if _STAR in self.days | self.weekdays else any)(matches)


Schedule = Calendar | Interval


def moments(schedule: Schedule, since: float) -> Iterator[int]:
    while (following := schedule.after(since)) is not None:
        yield following
        since = following


def zone(name: str) -> tzinfo:
    """The control plane's local time is UTC. Raises ValueError with Go's message."""
    if name in ("", "UTC", "Local"):
        return timezone.utc
    if ".." in name or name[0] in "/\\":
        raise ValueError("time: invalid location name")
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"unknown time zone {name}") from None


@functools.lru_cache(maxsize=1024)
def parse(text: str, zone_name: str = "") -> Schedule:
    """A zone in the text wins over the one that is given. Raises ValueError with upstream's message."""
    if not text:
        raise ValueError("empty spec string")
    if text.startswith(("TZ=", "CRON_TZ=")):
        setting, space, rest = text.partition(" ")
        if not space:
            raise ValueError("invalid schedule format: runtime error: slice bounds out of range [:-1]")
        zone_name, text = setting.partition("=")[2], rest.strip()
    try:
        local = zone(zone_name)
    except ValueError as error:
        raise ValueError(f"provided bad location {zone_name}: {error}") from None
    if text.startswith("@every "):
        try:
            return Interval(max(int(times.parse_duration(text.removeprefix("@every "))), 1))
        except ValueError as error:
            raise ValueError(f"failed to parse duration {text}: {error}") from None
    if text.startswith("@") and text not in _DESCRIPTORS:
        raise ValueError(f"unrecognized descriptor: {text}")
    fields = _DESCRIPTORS.get(text, text).split()
    if len(fields) != len(_FIELDS):
        raise ValueError(f"expected exactly {len(_FIELDS)} fields, found {len(fields)}: [{' '.join(fields)}]")
    return Calendar(local, *map(_field, fields, _FIELDS))


def _field(text: str, bounds: _Bounds) -> frozenset[int]:
    return frozenset(value for part in text.split(",") if part for value in _range(part, bounds))


def _range(text: str, bounds: _Bounds) -> list[int]:
    span, *steps = text.split("/")
    first, *rest = span.split("-")
    is_open = first in ("*", "?")
    start, end = (bounds.low, bounds.high) if is_open else (_value(first, bounds),) * 2
    if rest and not is_open:
        if len(rest) > 1:
            raise ValueError(f"too many hyphens: {text}")
        end = _value(rest[0], bounds)
    if len(steps) > 1:
        raise ValueError(f"too many slashes: {text}")
    step = _number(steps[0]) if steps else 1
    if steps and not rest:
        end = bounds.high
    if start < bounds.low:
        raise ValueError(f"beginning of range ({start}) below minimum ({bounds.low}): {text}")
    if end > bounds.high:
        raise ValueError(f"end of range ({end}) above maximum ({bounds.high}): {text}")
    if start > end:
        raise ValueError(f"beginning of range ({start}) beyond end of range ({end}): {text}")
    if not step:
        raise ValueError(f"step of range should be a positive number: {text}")
    return [*range(start, end + 1, step), *([_STAR] if is_open and step == 1 else [])]


def _value(text: str, bounds: _Bounds) -> int:
    return bounds.low + bounds.names.index(text.lower()) if text.lower() in bounds.names else _number(text)


def _number(text: str) -> int:
    if not re.fullmatch("[+-]?0*[0-9]{1,18}", text) or len(text) > 1000:
        why = "value out of range" if re.fullmatch("[+-]?[0-9]+", text) else "invalid syntax"
        raise ValueError(f"failed to parse int from {text}: strconv.Atoi: parsing {quote(text)}: {why}")
    if int(text) < 0:
        raise ValueError(f"negative number ({int(text)}) not allowed: {text}")
    return int(text)
