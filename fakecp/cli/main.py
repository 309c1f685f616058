"""Choose a command. Each is a module with `add_arguments(parser)` and `run(arguments) -> int`."""

import argparse
import gc
import importlib
import logging
import sys

import fakecp
from fakecp.api.errors import InternalError, UsageError

COMMANDS = {
    "up": "serve a cluster in the foreground",
    "run": "run a command against a cluster of its own",
    "envtest": "print a folder for KUBEBUILDER_ASSETS, so that a Go suite runs on fakecp",
    "explore": "find an operator's bugs by disturbing it in each run of a scenario",
    "demo": "show partitioning, pressure eviction and descheduling on a live cluster",
    "descheduler": "run the descheduler against any API server",
    "controllers": "run the hosted controllers against any API server",
    "bundle": "install an operator bundle as OLM would",
    "settle": "wait until the controllers are at rest",
    "reset": "go back to the state in which the cluster became ready",
    "clock": "show, advance, freeze or resume the cluster's time",
    "snapshot": "save and restore states, export the cluster, or load a dump",
    "fault": "make requests and watches fail",
    "behaviour": "steer pods by their image or labels",
    "requests": "print what clients have asked",
    "rbac": "print the smallest roles that a service account has needed",
    "inspect": "show what the kubelet would hand a pod's container runtime",
    "why": "tell what is wrong with an object, what it owns, and its history",
    "diff": "print what has changed since a snapshot",
    "report": "save the cluster and its objects' stories as one page",
}


def main() -> int:
    # Nearly all that the server holds is JSON without cycles. By default, looking for them takes a fifth of its time.
    # The first threshold also lets the whole start pass without a collection.
    gc.set_threshold(200_000, 20, 100)
    parser = argparse.ArgumentParser(prog="fakecp", description="A Kubernetes and OpenShift control plane for tests.")
    parser.add_argument("--version", action="version", version=f"fakecp {fakecp.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    # Only the chosen command is set up, so that none pays for the others.
    chosen = [name for name in sys.argv[1:2] if name in COMMANDS]
    for name in chosen or COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if chosen:
            module = importlib.import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.WARNING, format="fakecp: %(message)s")
    try:
        return int(arguments.run(arguments))
    except (UsageError, InternalError) as error:
        print(f"fakecp: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
