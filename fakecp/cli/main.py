"""Choose a command. Each is a module with `add_arguments(parser)` and `run(arguments) -> int`."""

import argparse
import importlib
import logging
import sys

import fakecp
from fakecp.api.errors import UsageError

COMMANDS = {
    "up": "serve a cluster in the foreground",
    "run": "run a command against a cluster of its own",
    "demo": "show partitioning, pressure eviction and descheduling on a live cluster",
    "controllers": "run the hosted controllers against any API server",
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="fakecp", description="A Kubernetes and OpenShift control plane for tests.")
    parser.add_argument("--version", action="version", version=f"fakecp {fakecp.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        # Only the chosen command is imported, so that none pays for the others.
        if sys.argv[1:2] == [name]:
            module = importlib.import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, format="fakecp: %(message)s")
    try:
        return int(arguments.run(arguments))
    except UsageError as error:
        print(f"fakecp: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
