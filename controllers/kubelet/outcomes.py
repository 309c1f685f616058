"""Staged outcomes of probes and hooks: how they are written, and what the kubelet says of each."""

import re
from typing import NamedTuple

from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.gocompat import times

PASS, FAIL, REFUSED, TIMEOUT = "pass", "fail", "refused", "timeout"
PROBES = {"startupProbe": "startup-probe", "readinessProbe": "readiness-probe", "livenessProbe": "liveness-probe"}
HOOKS = {"postStart": "post-start", "preStop": "pre-stop"}
"""From the name in a container's spec to that of the annotation."""


class Stretch(NamedTuple):
    after: float
    """Seconds into each run."""
    outcome: str


def read(text: str) -> str:
    if (word := text.strip()) not in (PASS, FAIL, REFUSED, TIMEOUT) and not re.fullmatch("[1-5][0-9][0-9]", word):
        raise ValueError(f"an outcome is {PASS}, {FAIL}, {REFUSED}, {TIMEOUT} or an HTTP status such as 503")
    return word


def read_timeline(text: str) -> list[Stretch]:
    """Such as `refused,30s=pass,5m=503`."""
    stretches: list[Stretch] = []
    for part in text.split(","):
        after, _, outcome = part.rpartition("=")
        stretch = Stretch(times.parse_duration(after.strip()) if after else 0, read(outcome))
        if stretch.after < 0 or (stretches and stretch.after <= stretches[-1].after):
            raise ValueError("each outcome needs a later time than the one before, as in refused,30s=pass")
        stretches.append(stretch)
    return stretches


def passes(outcome: str) -> bool:
    return outcome == PASS or outcome[0] in "23"


def complaint(outcome: str, handler: Object, host: str, port: int) -> str:
    """The prober's words for an outcome that does not pass."""
    timeout, where = f"{handler.get('timeoutSeconds', 1)}s", f"{host}:{port}"
    refused = f"dial tcp {where}: connect: connection refused"
    if "exec" in handler:
        command = quote(" ".join(handler["exec"].get("command", ())))
        return f"command timed out: {command} timed out after {timeout}" if outcome == TIMEOUT else ""
    if "tcpSocket" in handler:
        return f"dial tcp {where}: i/o timeout" if outcome == TIMEOUT else refused
    if "grpc" in handler:
        return {
            REFUSED: f"timeout: failed to connect service {quote(where)} within {timeout}: context deadline exceeded",
            TIMEOUT: f"timeout: health rpc did not complete within {timeout}",
        }.get(outcome, 'service unhealthy (responded with "NOT_SERVING")')
    if outcome not in (REFUSED, TIMEOUT):
        return f"HTTP probe failed with statuscode: {500 if outcome == FAIL else outcome}"
    action = handler["httpGet"]
    url = f"{action.get('scheme', 'HTTP').lower()}://{where}/{action.get('path', '').removeprefix('/')}"
    late = "context deadline exceeded (Client.Timeout exceeded while awaiting headers)"
    return f"Get {quote(url)}: {refused if outcome == REFUSED else late}"
