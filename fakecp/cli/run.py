import argparse
import asyncio
import os
import signal
import sys

import uvloop

from fakecp.api.errors import UsageError
from fakecp.cli import operating, options
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_cluster_options(parser)
    operating.add_options(parser)
    parser.add_argument("--as-service-account", metavar="NS/NAME", help="give the command this account's rights only")
    parser.add_argument("command", nargs="+", metavar="COMMAND", help="runs with KUBECONFIG set; put -- before it")


def run(arguments: argparse.Namespace) -> int:
    return uvloop.run(_run(options.config_from(arguments), arguments))


async def _run(config: Config, arguments: argparse.Namespace) -> int:
    command, account = arguments.command, arguments.as_service_account
    async with lifecycle.running(config) as cluster, operating.running(cluster.kubeconfig, arguments) as crashes:
        own = await cluster.kubeconfig_as(account) if account else cluster.kubeconfig
        # With KUBERNETES_SERVICE_HOST, some clients would prefer the cluster that this process runs in.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_SERVICE_")}
        environment |= {"KUBECONFIG": str(own), "FAKECP_KUBECONFIG": str(cluster.kubeconfig)}
        try:
            child = await asyncio.create_subprocess_exec(*command, env=environment)
        except OSError as error:
            raise UsageError(f"cannot run {command[0]}: {error.strerror}") from None
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, child.send_signal, number)
        status = await child.wait()
        for crash in crashes():
            print(f"fakecp: {crash}", file=sys.stderr)
            status = status or 1
    return status if status >= 0 else 128 - status
