"""Validation of probes and life-cycle hooks."""

import re

from fakecp.api import field, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks

FIELDS = ("lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
_HANDLERS = ("exec", "httpGet", "tcpSocket", "grpc", "sleep")
_NUMBERS = ("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold")
_HEADER_NAME = "[-A-Za-z0-9]+"


def validate(path: str, container: Object, grace: int) -> Errors:
    for hook in ("postStart", "preStop"):
        if hook in container.get("lifecycle", ()):
            yield from _validate_handler(f"{path}.lifecycle.{hook}", container["lifecycle"][hook], grace)
    for kind in FIELDS[1:]:
        if kind not in container:
            continue
        at, probe = f"{path}.{kind}", container[kind]
        yield from _validate_handler(at, probe, grace)
        yield from checks.non_negative(at, probe, *_NUMBERS)
        own_grace = probe.get("terminationGracePeriodSeconds")
        if own_grace is not None and own_grace <= 0:
            yield field.invalid(f"{at}.terminationGracePeriodSeconds", own_grace, "must be greater than 0")
        if kind != "readinessProbe" and probe["successThreshold"] != 1:
            yield field.invalid(f"{at}.successThreshold", probe["successThreshold"], "must be 1")
        if kind == "readinessProbe" and own_grace is not None:
            yield field.invalid(f"{at}.terminationGracePeriodSeconds", own_grace, "must not be set for readinessProbes")


def _validate_handler(path: str, handler: Object, grace: int) -> Errors:
    kinds = [kind for kind in _HANDLERS if kind in handler]
    if not kinds:
        yield field.required(path, "must specify a handler type")
        return
    at, action = f"{path}.{kinds[0]}", handler[kinds[0]]
    if kinds[0] == "exec":
        yield from checks.present(at, action, "command")
    elif kinds[0] != "sleep":
        yield from checks.port(f"{at}.port", action["port"])
    elif not 0 <= action["seconds"] <= grace:
        detail = f"must be non-negative and less than terminationGracePeriodSeconds ({grace})"
        yield field.invalid(at, action["seconds"], detail)
    yield from checks.one_of(at, action, "scheme", ("HTTP", "HTTPS"))
    for header in action.get("httpHeaders", ()):
        if not re.fullmatch(_HEADER_NAME, header["name"]):
            text = "a valid HTTP header must consist of alphanumeric characters or '-'"
            detail = names.regex_message(text, _HEADER_NAME, "X-Header-Name")
            yield field.invalid(f"{at}.httpHeaders", header["name"], detail)
    for extra in kinds[1:]:
        yield field.forbidden(f"{path}.{extra}", "may not specify more than 1 handler type")
