import argparse
import json

from fakecp.cli import connecting, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("snapshot", nargs="?", default="", help="default: the state in which the cluster became ready")
    parser.add_argument("--json", action="store_true", help="with the fields of new objects")
    parser.add_argument("--exit-code", action="store_true", help="end with 1 if an object has changed")


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        diff = cluster.diff(arguments.snapshot)
    print(json.dumps(diff, indent=2) if arguments.json else "\n".join(map(terminal.line, diff["text"].split("\n"))))
    return int(arguments.exit_code and bool(diff["objects"]))
