"""The option `--operator`, which `up`, `run` and `explore` share."""

from __future__ import annotations

import argparse
import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from fakecp.api.errors import UsageError

if TYPE_CHECKING:
    from fakecp.testing.cluster import Cluster


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("your operator").add_argument
    add("--operator", action="append", default=[], metavar="COMMAND", help="run this, and let `settle` wait for it")
    add("--operator-service-account", default="", metavar="NS/NAME", help="its rights (default: an admin's)")
    add("--quiet", type=float, metavar="SECONDS", help="how long it must be idle to be at rest (default: 0.05)")
    add("--patience", type=float, metavar="SECONDS", help="how long it may take to try again (default: 3)")


@contextlib.contextmanager
def defined(kubeconfig: Path, arguments: argparse.Namespace) -> Iterator[Cluster]:
    """The cluster with its operators, none of which is started. It blocks, so keep it off the server's loop."""
    from fakecp.testing.cluster import Cluster, ClusterError

    times = {name: value for name in ("quiet", "patience") if (value := getattr(arguments, name)) is not None}
    try:
        with Cluster.beside(kubeconfig) as cluster:
            cluster.operators.times_of_programs = times
            for command in arguments.operator:
                cluster.operators.define(command, service_account=arguments.operator_service_account, **times)
            yield cluster
    except ClusterError as error:
        raise UsageError(str(error)) from None


@contextlib.asynccontextmanager
async def running(kubeconfig: Path, arguments: argparse.Namespace) -> AsyncIterator[Callable[[], list[str]]]:
    """Their output goes to standard error. Yields what tells of their crashes."""
    if not arguments.operator:
        if arguments.operator_service_account or arguments.quiet or arguments.patience:
            raise UsageError("--operator-service-account, --quiet and --patience need --operator")
        yield list
        return

    def start() -> tuple[Cluster, contextlib.ExitStack]:
        with contextlib.ExitStack() as stack:
            cluster = stack.enter_context(defined(kubeconfig, arguments))
            for operator in cluster.operators:
                operator.on_output = _echo(operator.name)
                operator.start()
            return cluster, stack.pop_all()

    cluster, stack = await asyncio.to_thread(start)
    try:
        yield lambda: [each.crash for each in cluster.operators if each.crash]
    finally:
        await asyncio.to_thread(stack.close)


def _echo(name: str) -> Callable[[str], None]:
    return lambda line: print(f"{name}: {line}", file=sys.stderr)
