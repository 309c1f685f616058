"""Run a scenario undisturbed, and then once for each perturbation. The server paces, perturbs and compares."""

import contextlib
import threading
import traceback
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from fakecp.api import users
from fakecp.testing import checks, diagnosis
from fakecp.testing.connection import ClusterError, Connection
from fakecp.testing.findings import Exploration, Finding
from fakecp.testing.handles import Handle
from fakecp.testing.objects import Objects
from fakecp.testing.operators import Operator, Operators

KINDS = ("kill", "conflict", "error", "lost-reply", "lag", "down", "compact")
CHECKS = tuple(name.replace("_", "-") for name in checks.NAMES)
UNDISTURBED = "undisturbed"
UNDISTURBED_RUNS = 3
BUDGET = 200
MAX_FINDINGS = 5


@dataclass(frozen=True)
class Options:
    budget: int = BUDGET
    max_findings: int = MAX_FINDINGS
    only: Collection[str] = KINDS
    """Kinds of perturbation, or the beginnings of their names."""
    ignore: Sequence[str] = ()
    checks: Collection[str] | bool = ()
    replay: str = ""

    def __post_init__(self) -> None:
        if lone := [name for name in ("only", "ignore", "checks") if isinstance(getattr(self, name), str)]:
            raise ClusterError(f"{lone[0]} takes a list, not text")
        if self.budget < 0 or self.max_findings < 1:
            raise ClusterError("the budget cannot be negative, and the most findings cannot be below 1")
        if odd := [each for each in self.only if each.partition(":")[0] not in KINDS]:
            raise ClusterError(f"no perturbation is called {odd[0]!r}; the kinds are: {', '.join(KINDS)}")
        if odd := [each for each in self.check_names() if each not in CHECKS]:
            raise ClusterError(f"no check is called {odd[0]!r}; these are: {', '.join(CHECKS)}")

    def check_names(self) -> list[str]:
        if self.replay:
            return [self.replay.removeprefix("check:")] if self.replay.startswith("check:") else []
        named = CHECKS[: len(CHECKS) * self.checks] if isinstance(self.checks, bool) else self.checks
        return [name.replace("_", "-") for name in named]


class Scenario:
    """A function, and how its failures are known and told."""

    failures: tuple[type[BaseException], ...] = (Exception,)

    def __init__(self, function: Callable[[], object]) -> None:
        self.play = function

    def abort(self) -> None:
        """The run has a finding. A function ends by itself, because the cluster now refuses its requests."""

    def replay_hint(self, perturbation: str) -> str:
        return f"replay={perturbation!r}"

    def describe(self, error: BaseException) -> str:
        frames = [each for each in traceback.extract_tb(error.__traceback__) if not _is_plumbing(each.filename)]
        return "".join([*traceback.format_list(frames[-2:]), *traceback.format_exception_only(error)]).rstrip()

    def show_progress(self, done: int, total: int, doing: str) -> None:
        pass


def _is_plumbing(filename: str) -> bool:
    return any(part in filename for part in ("/site-packages/", "/fakecp/testing/"))


class Explorer:
    def __init__(self, connection: Connection, operators: Operators, scenario: Scenario, options: Options) -> None:
        self._connection, self._operators, self._scenario, self._options = connection, operators, scenario, options
        self._result = Exploration()
        self._kept = list(operators)
        self._starting: Sequence[Operator] = ()
        self._trouble: Exception | None = None
        self._learnt = 0
        """How many undisturbed runs the server has kept."""

    def explore(self, starting: Sequence[Operator]) -> Exploration:
        """Each run begins with the cluster as it is now, and with the start of these operators."""
        self._starting, times = starting, self._operators.times_of_programs
        self._connection.control("POST", "settle")
        self._connection.control("POST", "exploration", {"ignore": list(self._options.ignore), **times})
        try:
            if (plan := self._learn()) is not None:
                self._check()
                self._perturb(plan)
        finally:
            with contextlib.suppress(ClusterError):
                self._connection.control("DELETE", "exploration")
        return self._result

    def _learn(self) -> dict[str, str] | None:
        while (done := self._learnt) < UNDISTURBED_RUNS:
            self._scenario.show_progress(done, UNDISTURBED_RUNS, "undisturbed runs")
            if not self._run(UNDISTURBED, "nothing is disturbed", is_first=done == 0):
                return None
        plan = self._act("plan")
        if plan["disagreements"]:
            message = "the undisturbed runs do not all make the same objects"
            self._find(UNDISTURBED, "nothing is disturbed", "differs", message, plan["disagreements"])
            return None
        if not plan["perturbations"]:
            message = "there is nothing to explore: no operator ran, or neither it nor the scenario wrote"
            raise ClusterError(f"{message}\n{self._crashed_containers()}".rstrip())
        self._result.varying, self._result.compares_steps = plan["varying"], plan["comparesSteps"]
        return dict(plan["perturbations"])

    def _check(self) -> None:
        names = self._options.check_names()
        has_account = any(each.user.startswith(users.SERVICE_ACCOUNT_PREFIX) for each in self._handles())
        for done, name in enumerate(names):
            self._scenario.show_progress(done, len(names), "checks")
            if name == "nothing-denied" and self._options.checks is True and not has_account:
                self._result.left_out.append(f"check:{name}")
                continue
            if not self._run(UNDISTURBED, "nothing is disturbed"):
                return
            self._result.checks.append(name)
            for operator in (each for each in self._handles() if each.running):
                self._check_one(operator, name)

    def _handles(self) -> list[Handle]:
        return [*self._operators, *self._operators.deployed()]

    def _check_one(self, operator: Handle, name: str) -> None:
        try:
            getattr(operator.check, name.replace("-", "_"))()
            # A program's crash does not make `settle` raise.
            if crashes := self._operators.crashes():
                raise checks.CheckFailed("\n".join(crashes))
        except (checks.CheckFailed, ClusterError) as error:
            if isinstance(error, ClusterError) and (error.status or {}).get("reason") not in _FAULTS_OF_OPERATORS:
                raise ClusterError(f"the check {name} cannot be made after this scenario: {error}") from None
            self._find(f"check:{name}", f"the check {name} is made", "check-failed", str(error))

    def _perturb(self, plan: dict[str, str]) -> None:
        options, result = self._options, self._result
        if not options.replay:
            wanted = [name for name in plan if any(f"{name}:".startswith(f"{each}:") for each in options.only)]
            if options.only and not wanted:
                raise ClusterError(f"none of this scenario's perturbations was asked for; it has: {', '.join(plan)}")
        elif options.replay in (*plan, UNDISTURBED) or options.check_names():
            wanted = [name for name in plan if name == options.replay]
        else:
            raise ClusterError(f"this scenario has no perturbation {options.replay!r}; it has: {', '.join(plan)}")
        result.planned, affordable = len(wanted), wanted[: options.budget]
        for name in affordable:
            if len(result.findings) >= options.max_findings:
                break
            self._scenario.show_progress(result.runs, len(affordable), name)
            self._run(name, plan[name])
            result.runs += 1
        result.left_out += wanted[result.runs :]

    def _run(self, name: str, description: str, *, is_first: bool = False) -> bool:
        """Whether it has passed."""
        self._operators.remove(*(each for each in self._operators if each not in self._kept), grace_seconds=0)
        for operator in self._kept:
            operator._begin_anew()
        self._act("begin", perturbation="" if name == UNDISTURBED else name)
        obeying = threading.Thread(target=self._obey, daemon=True)
        obeying.start()
        error, has_started = None, False
        try:
            for operator in self._starting:
                operator.start()
            has_started = True
            self._scenario.play()
        except self._scenario.failures as failure:
            error = failure
        outcome = self._act("finish", failed=error is not None)
        obeying.join()
        self._learnt = outcome["learnt"]
        if self._trouble:
            raise self._trouble
        if error and is_first and not has_started and "hot loop" not in str(error):
            raise error
        if name != UNDISTURBED and not outcome["reached"]:
            self._result.not_reached.append(name)
        if outcome["crashes"]:
            self._result.crashed_in.append(name)
        if outcome["finding"]:
            self._find(name, description, **outcome["finding"])
        elif error:
            message = f"the scenario failed:\n{self._scenario.describe(error)}"
            self._find(name, description, "scenario-failed", message, outcome["differences"])
        return not (error or outcome["finding"])

    def _obey(self) -> None:
        """The server knows the very moment for a restart, but the processes are ours."""
        try:
            with self._connection.another() as connection:
                while (told := connection.control("POST", "exploration/orders"))["order"] != "end":
                    if told["order"] == "abort":
                        self._scenario.abort()
                    for operator in (each for each in self._operators if each.name == told.get("operator")):
                        operator._launch(ordered=True)
        except (ClusterError, OSError) as error:
            self._trouble = error
            self._scenario.abort()

    def _find(self, name: str, description: str, kind: str, message: str, differences: Sequence[Any] = ()) -> None:
        handles = self._handles()
        log = "".join(each.tail() for each in handles) if handles else self._crashed_containers()
        if kind == "crash":
            message = "\n".join(self._operators.crashes()) or message
        replay = self._scenario.replay_hint(name)
        self._result.findings.append(Finding(name, description, kind, message, list(differences), replay, log))

    def _crashed_containers(self) -> str:
        """A program that ends before its first watch is no operator yet, and nothing else would tell of it."""
        return diagnosis.of_crashed_containers(self._connection, Objects(self._connection))

    def _act(self, action: str, **body: object) -> Any:
        return self._connection.control("POST", f"exploration/{action}", body)


_FAULTS_OF_OPERATORS = ("Timeout", "OperatorCrashed")
