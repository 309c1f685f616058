"""Take a container's answers through the periods and thresholds of its probes.

Attempts are made only while they can change something, so a probe that passes has neither state nor a timer.
"""

import math

from fakecp.api.meta import Object
from fakecp.controllers.kubelet import handlers
from fakecp.controllers.kubelet.containers import Container, Run, Tally
from fakecp.controllers.kubelet.handlers import Answer, Result
from fakecp.controllers.kubelet.look import Look

STARTUP, READINESS, LIVENESS = "startupProbe", "readinessProbe", "livenessProbe"
_ROUNDING_SECONDS = 1e-4


def probe(look: Look, container: Container, run: Run) -> str | None:
    """Sets `started` and `ready`. Returns the probe for which the container has to be killed, if there is one."""
    spec = container.spec
    if STARTUP not in spec:
        container.started = look.is_due(run.started_at + look.setting("started-after", container, 0))
    elif not container.started:
        verdict = None if run.stop else _verdict(look, container, run, STARTUP, None)
        container.started = bool(verdict)
        if not verdict:
            return None if verdict is None else STARTUP
    answers = READINESS not in spec or bool(_verdict(look, container, run, READINESS, container.ready))
    warm = look.is_due(run.started_at + look.setting("ready-after", container, 0))
    container.ready = container.started and answers and warm and look.setting("ready", container, True)
    is_dead = LIVENESS in spec and not run.stop and _verdict(look, container, run, LIVENESS, True) is False
    return LIVENESS if is_dead else None


def last_complaint(run: Run, kind: str) -> str:
    """For the journal."""
    assert run.tallies is not None
    tally = run.tallies[kind]
    often = "once" if tally.streak == 1 else f"{tally.streak} times in a row"
    return f"failed its {_name(kind)} probe {often}" + (f" ({tally.text.strip()})" if tally.text.strip() else "")


def _verdict(look: Look, container: Container, run: Run, kind: str, so_far: bool | None) -> bool | None:
    answer = handlers.probe(look, container, run, kind)
    tally = run.tallies.get(kind) if run.tallies else None
    if answer.result is Result.PENDING:
        return tally.verdict if tally else None
    passes = answer.result is Result.SUCCESS
    if tally is None:
        if passes and (so_far or not look.keeps_delays(container)):
            return True
        tally = Tally(so_far, has_passed=bool(so_far), origin=_origin(look, container, run, kind, so_far))
        run.tallies = (run.tallies or {}) | {kind: tally}
    first_pass = passes and not tally.has_passed and (answer.from_program or tally.last_at is None)
    if first_pass and not look.keeps_delays(container):
        tally.verdict = tally.has_passed = True
        tally.streak, tally.next_at, tally.rests_on = 0, None, answer
    if tally.rests_on != answer:
        tally.rests_on = None
        _keep_trying(look, container, run, kind, tally, answer)
    return tally.verdict


def _origin(look: Look, container: Container, run: Run, kind: str, so_far: bool | None) -> float:
    """Readiness is first tried the moment that the container has started, and the others a period after it began."""
    if kind != READINESS:
        return float(run.started_at + container.spec[kind]["periodSeconds"])
    return look.now if STARTUP in container.spec and not so_far else run.started_at


def _keep_trying(look: Look, container: Container, run: Run, kind: str, tally: Tally, answer: Answer) -> None:
    spec = container.spec[kind]
    if tally.next_at is None:
        tally.next_at = _next_attempt(spec, run, tally, look.now)
    if not look.is_due(tally.next_at):
        return
    tally.last_at, tally.next_at = look.now, None
    if _count(look, container, run, kind, tally, answer):
        tally.rests_on = answer
    else:
        tally.next_at = _next_attempt(spec, run, tally, look.now)
        look.is_due(tally.next_at)


def _next_attempt(spec: Object, run: Run, tally: Tally, now: float) -> float:
    period: int = spec["periodSeconds"]
    earliest = max(now, tally.origin, run.started_at + spec.get("initialDelaySeconds", 0)) - _ROUNDING_SECONDS
    if tally.last_at is not None:
        earliest = max(earliest, tally.last_at + _ROUNDING_SECONDS)
    return tally.origin + math.ceil((earliest - tally.origin) / period) * period


def _count(look: Look, container: Container, run: Run, kind: str, tally: Tally, answer: Answer) -> bool:
    """Make one attempt. Returns whether more of the same would change nothing."""
    title = _name(kind).capitalize()
    if answer.result is Result.ERROR:
        message = f"{title} probe errored and resulted in unknown state: {answer.text}"
        look.state.note("Unhealthy", message, container, warning=True)
        return True
    passed = answer.result is Result.SUCCESS
    tally.streak = tally.streak + 1 if passed == tally.passed else 1
    tally.passed, tally.text = passed, answer.text
    if not passed:
        look.state.note("Unhealthy", f"{title} probe failed: {answer.text}", container, warning=True)
    threshold = container.spec[kind]["successThreshold" if passed else "failureThreshold"]
    if tally.streak < threshold:
        return passed and bool(tally.verdict)
    if kind == READINESS and not passed and tally.streak == threshold:
        look.findings.append(("unready", f"Container {container.name} {last_complaint(run, kind)}."))
    tally.verdict, tally.has_passed = passed, tally.has_passed or passed
    return True


def _name(kind: str) -> str:
    return kind.removesuffix("Probe")
