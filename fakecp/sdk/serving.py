"""How an extension takes part in serving HTTP: it adds readiness checks, and hears of requests."""

from collections.abc import Callable
from typing import NamedTuple

from fakecp.api.users import Access
from fakecp.sdk.controller import Host

ReadinessCheck = Callable[[Host], str]
"""Gives the reason why it fails, or nothing."""


def passes(host: Host) -> str:
    """The check of something that is done before the port is served."""
    return ""


class Answered(NamedTuple):
    """An HTTP request on a resource whose status is known. For a watch that is when it opens."""

    access: Access
    version: str
    user_agent: str
    source_ip: str
    code: int


RequestObserver = Callable[[Answered], None]
"""It must be quick and must not write."""
