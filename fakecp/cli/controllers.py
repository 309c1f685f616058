import argparse
import sys
from pathlib import Path

import uvloop

from fakecp.cli import options, signals
from fakecp.cluster import choosing
from fakecp.cluster.presets import PRESETS
from fakecp.controllers.runtime import hosting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kubeconfig", required=True, type=Path, metavar="FILE", help="they all act as its user")
    parser.add_argument(
        "--controllers", required=True, type=options.comma_list, metavar="LIST", help="names, '*' and -name"
    )


def run(arguments: argparse.Namespace) -> int:
    uvloop.run(_host(arguments.kubeconfig, arguments.controllers))
    return 0


async def _host(kubeconfig: Path, selection: list[str]) -> None:
    extensions = PRESETS["kubernetes"].extensions()
    chosen = choosing.controllers(extensions, selection)
    stop = signals.stop_signal()
    with hosting.manager_for(kubeconfig, [program for each in extensions for program in each.programs]) as manager:
        for entry in chosen:
            manager.start(entry)
        print(f"fakecp is running {', '.join(each.name for each in chosen)}", file=sys.stderr, flush=True)
        await stop.wait()
