"""What a container answers to a probe or a hook. Nothing is run or dialled: the answer is staged, or a program's."""

import enum
import re
from typing import NamedTuple

from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.controllers.kubelet import commands, outcomes
from fakecp.controllers.kubelet.containers import Container, Run
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.sources import expand
from fakecp.sdk.protocols import CommandResult

MAX_OUTPUT = 10 * 1024
_SLEEP = re.compile(r"(?:(?:\S*/)?(?:ba)?sh -c )?(?:\S*/)?sleep ([0-9]{1,9}(?:\.[0-9]+)?)([smh]?)")
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


class Result(enum.Enum):
    SUCCESS = enum.auto()
    FAILURE = enum.auto()
    ERROR = enum.auto()
    """The probe could not be made, so it counts neither way."""
    PENDING = enum.auto()
    """A program has not answered yet."""


class Answer(NamedTuple):
    result: Result
    text: str = ""
    from_program: bool = False


PASSED = Answer(Result.SUCCESS)


def probe(look: Look, container: Container, run: Run, kind: str) -> Answer:
    handler = container.spec[kind]
    if (port := _port(container, handler)) is None:
        return Answer(Result.ERROR, _unknown_port(handler))
    if look.state.script.values:
        if outcome := _staged(look, container, run, kind):
            failure = outcomes.complaint(outcome, handler, _host(look, handler), port)
            return PASSED if outcomes.passes(outcome) else Answer(Result.FAILURE, failure)
        if reply := _scripted(look, container, handler, _stated_variables(container)):
            return Answer(Result.FAILURE, (reply.stdout + reply.stderr)[:MAX_OUTPUT]) if reply.exit_code else PASSED
    if container.program is None or not container.program.answers_probes:
        return PASSED
    if run.reports is None or kind not in run.reports:
        return Answer(Result.PENDING)
    reported = run.reports[kind]
    return Answer(Result.SUCCESS if reported is None else Result.FAILURE, reported or "", from_program=True)


def hook_failure(look: Look, container: Container, kind: str) -> str | None:
    """An HTTP hook fails only if it gets no response: its status is not looked at."""
    handler = container.spec.get("lifecycle", {}).get(kind)
    if not handler or "sleep" in handler:
        return None
    outcome = look.setting(outcomes.HOOKS[kind], container)
    if "exec" in handler:
        line = " ".join(handler["exec"].get("command", ()))
        if outcome:
            return None if outcomes.passes(outcome) else f"command '{line}' exited with 1: "
        reply = _scripted(look, container, handler, None)
        return f"command '{line}' exited with {reply.exit_code}: {reply.stderr}" if reply and reply.exit_code else None
    if "httpGet" not in handler:
        return "invalid handler: a hook cannot be a tcpSocket"
    if (port := _port(container, handler)) is None:
        return _unknown_port(handler)
    if outcome in (None, outcomes.PASS) or outcome.isdigit():
        return None
    unanswered = outcomes.TIMEOUT if outcome == outcomes.TIMEOUT else outcomes.REFUSED
    return outcomes.complaint(unanswered, handler, _host(look, handler), port)


def hook_seconds(look: Look, container: Container, kind: str) -> float:
    """A `sleep` action takes its time, and so does a command that is nothing but `sleep`."""
    handler = container.spec.get("lifecycle", {}).get(kind)
    if not handler or not look.keeps_delays(container):
        return 0
    if "sleep" in handler:
        return float(handler["sleep"].get("seconds", 0))
    asleep = _SLEEP.fullmatch(" ".join(handler.get("exec", {}).get("command", ())).strip())
    return float(asleep[1]) * _UNIT_SECONDS[asleep[2]] if asleep else 0


def _staged(look: Look, container: Container, run: Run, kind: str) -> str | None:
    """A container that is still starting answers no probe."""
    if not look.is_due(run.started_at + look.setting("started-after", container, 0)):
        return outcomes.REFUSED
    current = None
    for after, outcome in look.setting(outcomes.PROBES[kind], container, ()):
        if not look.is_due(run.started_at + after):
            break
        current = outcome
    return current


def _scripted(
    look: Look, container: Container, handler: Object, variables: dict[str, str] | None
) -> CommandResult | None:
    script, command = look.state.script, handler.get("exec", {}).get("command")
    replies = script.get("exec", default={}) | script.get("exec", container.name, {})
    if not command or not replies:
        return None
    return commands.scripted(replies, command if variables is None else [expand(word, variables) for word in command])


def _stated_variables(container: Container) -> dict[str, str]:
    """A probe's command sees no value that comes from elsewhere."""
    return {each["name"]: each.get("value", "") for each in container.spec.get("env", ())}


def _action(handler: Object) -> Object:
    action: Object = handler.get("httpGet") or handler.get("tcpSocket") or handler.get("grpc") or {}
    return action


def _host(look: Look, handler: Object) -> str:
    return str(_action(handler).get("host") or look.state.address)


def _port(container: Container, handler: Object) -> int | None:
    """A name is looked up in this container alone."""
    port = _action(handler).get("port", 0)
    if isinstance(port, int):
        return port
    return next((each["containerPort"] for each in container.spec.get("ports", ()) if each.get("name") == port), None)


def _unknown_port(handler: Object) -> str:
    return f"strconv.Atoi: parsing {quote(_action(handler)['port'])}: invalid syntax"
