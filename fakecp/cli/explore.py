import argparse
import asyncio
import contextlib
import json
import shlex
import shutil
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

import uvloop

from fakecp.api.errors import UsageError
from fakecp.cli import operating, options, signals, terminal
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config
from fakecp.testing import child, exploring
from fakecp.testing.connection import ClusterError
from fakecp.testing.findings import Exploration

BAR_WIDTH = 24
MAX_TIMEOUT_SECONDS = 86_400
SHOWN_LINES = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_cluster_options(parser)
    operating.add_options(parser)
    add, listed = parser.add_argument_group("exploring").add_argument, options.comma_list
    add("--budget", type=int, default=exploring.BUDGET, metavar="N", help="most perturbed runs (default: %(default)s)")
    add("--max-findings", type=int, default=exploring.MAX_FINDINGS, metavar="N", help="(default: %(default)s)")
    add("--only", type=listed, default=exploring.KINDS, metavar="LIST", help=", ".join(exploring.KINDS))
    add("--checks", type=listed, default=(), metavar="LIST", help=f"all, or of {', '.join(exploring.CHECKS)}")
    add("--ignore", action="append", default=[], metavar="KIND[:PATH]", help="do not compare this; * is any text")
    add("--replay", default="", metavar="NAME", help="make only the run of this finding")
    add("--timeout", type=float, default=120, metavar="SECONDS", help="for one run of the scenario (default: 120)")
    add("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("scenario", nargs="+", metavar="SCENARIO", help="runs with KUBECONFIG set; put -- before it")


def run(arguments: argparse.Namespace) -> int:
    config = options.config_from(arguments)
    if not (arguments.operator or config.programs):
        raise UsageError("give the command of your operator with --operator or --program")
    if arguments.operator_service_account and not arguments.operator:
        raise UsageError("--operator-service-account needs --operator; a program has the account of its pod")
    if not 0 < arguments.timeout <= MAX_TIMEOUT_SECONDS:
        raise UsageError(f"--timeout must lie above 0, and at {MAX_TIMEOUT_SECONDS} seconds at most")
    try:
        result = uvloop.run(_serve(config, arguments))
    except _Interrupted:
        return 130
    print(json.dumps(result.as_json()) if arguments.json else "\n".join(map(terminal.line, str(result).split("\n"))))
    return 1 if result.findings else 0


async def _serve(config: Config, arguments: argparse.Namespace) -> Exploration:
    async with lifecycle.running(config) as running:
        # The exploration winds down by itself, while the server still answers it.
        return await asyncio.to_thread(_explore, running.kubeconfig, arguments, signals.stop_signal().is_set)


def _explore(kubeconfig: Path, arguments: argparse.Namespace, is_interrupted: Callable[[], bool]) -> Exploration:
    given = {name: getattr(arguments, name) for name in ("budget", "max_findings", "only", "ignore", "replay")}
    with (
        operating.defined(kubeconfig, arguments) as cluster,
        contextlib.closing(_Command(arguments.scenario, kubeconfig, arguments.timeout, is_interrupted)) as scenario,
    ):
        checks = arguments.checks == ["all"] or arguments.checks
        return cluster.explore(scenario, checks=checks, starting=list(cluster.operators), **given)


class _Failed(Exception):
    pass


class _Interrupted(Exception):
    pass


class _Command(exploring.Scenario):
    failures = (_Failed, ClusterError)

    def __init__(
        self, command: list[str], kubeconfig: Path, timeout: float, is_interrupted: Callable[[], bool]
    ) -> None:
        super().__init__(self._play)
        self._command, self._timeout = child.words(command), timeout
        self._is_interrupted = is_interrupted
        # kubectl would keep what it has discovered for hours, below the home folder.
        self._cache = tempfile.TemporaryDirectory(prefix="fakecp-", ignore_cleanup_errors=True)
        self._env = child.environment(kubeconfig, kubeconfig) | {"KUBECACHEDIR": self._cache.name}
        self._child: child.Child | None = None
        self._tenth = -1

    def _play(self) -> None:
        lines: deque[str] = deque(maxlen=SHOWN_LINES)
        self._child = child.Child(self._command, self._env, lines.append)
        deadline = time.monotonic() + self._timeout
        while (code := self._child.wait(0.1)) is None and time.monotonic() < deadline and not self._is_interrupted():
            pass
        self.abort()
        if self._is_interrupted():
            raise _Interrupted
        if code != 0:
            how = f"did not end within {self._timeout:g}s" if code is None else f"exited with {code}"
            raise _Failed("\n  ".join([f"{shlex.join(self._command)[:80]} {how}", *lines]))

    def abort(self) -> None:
        if self._child:
            self._child.end()

    def replay_hint(self, perturbation: str) -> str:
        return f"--replay {perturbation}"

    def describe(self, error: BaseException) -> str:
        return str(error)

    def show_progress(self, done: int, total: int, doing: str) -> None:
        """A log gets a line for each tenth."""
        if sys.stderr.isatty():
            line = f"[{'#' * (BAR_WIDTH * done // total):<{BAR_WIDTH}}] {done}/{total} {terminal.line(doing)}"
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
        elif done == 0 or (total >= 10 and 10 * done // total != self._tenth):
            print(f"fakecp: {done + 1} of {total}: {terminal.line(doing)}", file=sys.stderr, flush=True)
        self._tenth = 10 * done // total

    def close(self) -> None:
        self._cache.cleanup()
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
