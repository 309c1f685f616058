import argparse
import asyncio
import os
import shlex
import sys

import uvloop

from fakecp.cli import operating, options, signals
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config
from fakecp.control import explaining


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_cluster_options(parser)
    operating.add_options(parser)
    parser.add_argument("--exit-with-stdin", action="store_true", help="stop when standard input, a pipe, is closed")


def run(arguments: argparse.Namespace) -> int:
    uvloop.run(_serve(options.config_from(arguments), arguments))
    return 0


async def _serve(config: Config, arguments: argparse.Namespace) -> None:
    stop = signals.stop_signal()
    if arguments.exit_with_stdin:
        asyncio.get_running_loop().add_reader(sys.stdin.fileno(), _stop_at_end_of_input, stop)
    async with lifecycle.running(config) as cluster, operating.running(cluster.kubeconfig, arguments):
        print(f"fakecp is serving the preset {config.preset} at {cluster.server}", file=sys.stderr)
        print(f"watch it at {explaining.page_link(cluster.plane)}", file=sys.stderr)
        print(f"export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}", flush=True)
        await stop.wait()


def _stop_at_end_of_input(stop: asyncio.Event) -> None:
    if not os.read(sys.stdin.fileno(), 4096):
        stop.set()
