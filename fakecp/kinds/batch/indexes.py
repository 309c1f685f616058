"""The text form of a set of completion indexes: `1,3-5,7`."""

import contextlib
import re

from fakecp.api.field import quote


def _interval(text: str, completions: int) -> range:
    ends = text.split("-")
    if len(ends) > 2:
        requirement = "an index interval can have at most two parts separated by '-'"
        raise ValueError(f"the fragment {quote(text)} violates the requirement that {requirement}")
    for end in ends:
        if not re.fullmatch(r"\+?[0-9]{1,18}", end):
            raise ValueError(f"cannot convert string to integer for index: {quote(end)}")
        if int(end) >= completions:
            raise ValueError(f"too large index: {quote(end)}")
    first, last = int(ends[0]), int(ends[-1])
    if len(ends) == 2 and first >= last:
        raise ValueError(f"non-increasing order, previous: {first}, current: {last}")
    return range(first, last + 1)


def count(text: str, completions: int) -> int:
    """Raises ValueError with upstream's message."""
    total, previous = 0, -1
    for part in text.split(",") if text else ():
        interval = _interval(part, completions)
        if previous >= interval.start:
            raise ValueError(f"non-increasing order, previous: {previous}, current: {interval.start}")
        total, previous = total + len(interval), interval[-1]
    return total


def first_overlap(first: str, second: str, completions: int) -> int | None:
    left, right = _readable(first, completions), _readable(second, completions)
    while left and right:
        if left[-1].start < right[-1].stop and right[-1].start < left[-1].stop:
            return max(left[-1].start, right[-1].start)
        (left if left[-1].start <= right[-1].start else right).pop()
    return None


def _readable(text: str, completions: int) -> list[range]:
    found = []
    for part in reversed(text.split(",")):
        with contextlib.suppress(ValueError):
            found.append(_interval(part, completions))
    return found
