"""Scripted replies to `kubectl exec`. No command is ever run."""

import fnmatch
from collections.abc import Mapping, Sequence

from fakecp.api.field import quote
from fakecp.controllers.kubelet import json_text
from fakecp.sdk.protocols import CommandResult

_FIELDS = {"stdout": str, "stderr": str, "exitCode": int}


def read_replies(text: str) -> dict[str, CommandResult]:
    """A JSON object from command lines to what they print, or to `{"stdout", "stderr", "exitCode"}`."""
    return {command: _reply(command, reply) for command, reply in json_text.read_object(text).items()}


def scripted(replies: Mapping[str, CommandResult], command: Sequence[str]) -> CommandResult | None:
    """An exact command line wins over the patterns, which are tried in their order."""
    line = " ".join(command)
    matching = [line] if line in replies else [pattern for pattern in replies if fnmatch.fnmatchcase(line, pattern)]
    return replies[matching[0]] if matching else None


def _reply(command: str, reply: object) -> CommandResult:
    if isinstance(reply, str):
        return CommandResult(reply, "", 0)
    if not isinstance(reply, dict) or any(type(value) is not _FIELDS.get(name) for name, value in reply.items()):
        raise ValueError(f"the reply to {quote(command)} must be text, or an object of stdout, stderr and exitCode")
    if not 0 <= reply.get("exitCode", 0) <= 255:
        raise ValueError(f"the exitCode of {quote(command)} must lie between 0 and 255")
    return CommandResult(reply.get("stdout", ""), reply.get("stderr", ""), reply.get("exitCode", 0))
