"""Failures that a test asks for, and which request meets which."""

import asyncio
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from fakecp.api import errors
from fakecp.api.errors import BadRequest, StatusError
from fakecp.api.users import Access

Verb = Literal["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"]
VERBS = get_args(Verb)
MAX_FAULTS = 1000
MAX_DELAY_SECONDS = 3600
_REASONS = {known.code: known.reason for known in reversed(StatusError.__subclasses__())} | {504: "Timeout"}


@dataclass(frozen=True)
class Match:
    """What is left empty matches everything."""

    verb: Verb | None = None
    resource: str = ""
    """`pods`, `deployments` or `deployments.apps`. A subresource has to be named: `pods/status`."""
    namespace: str = ""
    name: str = ""
    user: str = ""

    def covers(self, access: Access) -> bool:
        suffix = f"/{access.subresource}" if access.subresource else ""
        return (
            self.verb in (None, access.verb)
            and self.resource in ("", access.resource + suffix, f"{access.resource}.{access.group}{suffix}")
            and self.namespace in ("", access.namespace)
            and self.name in ("", access.name)
            and self.user in ("", access.user.name)
        )


@dataclass(frozen=True)
class Fault(Match):
    status: int | None = None
    retry_after: int | None = None
    delay: float = 0.0
    """Real seconds."""
    drop: Literal["before", "after"] | None = None
    """Hang up before or after the commit."""
    times: int | None = None
    """None is until cleared."""
    hold: bool = False
    """Watches, open ones too, get no events until the fault is cleared."""
    lag: float = 0.0
    """Real seconds by which their events come late."""
    stale: bool = False
    """A list that allows an older state gets that in which the fault was added."""

    @property
    def stages_view(self) -> bool:
        return bool(self.hold or self.lag or self.stale)

    def __post_init__(self) -> None:
        fails = bool(self.status or self.delay or self.drop)
        rules = {
            "a fault needs a status, a delay or a drop; or hold, lag or stale": fails or self.stages_view,
            "hold, lag and stale take no verb, status, delay, drop or times": not self.stages_view
            or not (fails or self.verb or self.times),
            "a fault has hold or lag, not both": not (self.hold and self.lag),
            f"lag must lie between 0 and {MAX_DELAY_SECONDS} seconds": 0 <= self.lag <= MAX_DELAY_SECONDS,
            "a fault has a status or a drop, not both": not (self.status and self.drop),
            "status must lie between 400 and 599": self.status is None or 400 <= self.status <= 599,
            "retryAfter needs a status and at least 1 second": self.retry_after is None
            or (self.status is not None and self.retry_after > 0),
            f"delay must lie between 0 and {MAX_DELAY_SECONDS} seconds": 0 <= self.delay <= MAX_DELAY_SECONDS,
            "times must be at least 1": self.times is None or self.times > 0,
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError("; ".join(broken))

    def refusal(self, access: Access) -> StatusError:
        assert self.status is not None
        reason = "AlreadyExists" if (self.status, access.verb) == (409, "create") else _REASONS.get(self.status, "")
        details = errors.details_of(access.group, access.resource, access.name)
        if wait := self.retry_after or (self.status == 429 and 1):
            details["retryAfterSeconds"] = wait
        message = f"fault injected by fakecp: {self.status} {reason}".rstrip()
        return StatusError.from_status({"code": self.status, "reason": reason, "message": message, "details": details})


@dataclass
class Armed:
    fault: Fault
    revision: int = 0
    """The store's, when it was added."""
    hits: int = 0


class Faults:
    def __init__(self) -> None:
        self.armed: dict[int, Armed] = {}
        """A spent fault stays, so that a test can see that it was met."""
        self.lifted = asyncio.Event()
        """Set, and replaced, when a fault is removed."""
        self._ids = itertools.count(1)

    def add(self, fault: Fault, revision: int = 0) -> int:
        if len(self.armed) >= MAX_FAULTS:
            raise BadRequest(f"there may be {MAX_FAULTS} faults at most: clear some")
        self.armed[identifier := next(self._ids)] = Armed(fault, revision)
        return identifier

    def remove(self, *identifiers: int) -> None:
        for identifier in identifiers:
            self.armed.pop(identifier, None)
        self.lifted.set()
        self.lifted = asyncio.Event()

    def covering(self, access: Access) -> Iterator[Armed]:
        """Those that are not spent, the oldest first."""
        return (each for each in self.armed.values() if each.hits != each.fault.times and each.fault.covers(access))

    def barring(self, access: Access) -> Armed | None:
        """One that fails this request however often it is tried."""
        lasting = (each for each in self.covering(access) if each.fault.times is None)
        return next((each for each in lasting if each.fault.drop or each.fault.status), None)

    def meet(self, access: Access) -> Fault | None:
        for armed in self.covering(access) if self.armed else ():
            if not armed.fault.stages_view:
                armed.hits += 1
                return armed.fault
        return None
