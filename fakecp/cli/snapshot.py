import argparse
from pathlib import Path

from fakecp.cli import connecting

NAMED = {"save": "remember the present state", "restore": "go back to a state", "delete": "forget a state"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    for action, summary in NAMED.items():
        actions.add_parser(action, help=summary).add_argument("name")
    actions.add_parser("list", help="print the names")
    export = actions.add_parser("export", help="write every object as YAML")
    export.add_argument("file", nargs="?", type=Path, help="default: standard output")
    load = actions.add_parser("load", help="take in a dump, with its statuses, UIDs and placements")
    load.add_argument("file", type=Path)
    connecting.add_option(*actions.choices.values())


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        if arguments.action in NAMED:
            getattr(cluster.snapshots, arguments.action)(arguments.name)
        elif arguments.action == "list":
            print(*(f"{name}\n" for name in cluster.snapshots.list()), sep="", end="")
        elif arguments.action == "load":
            print(*(f"made up {each}\n" for each in cluster.load(arguments.file)), sep="", end="")
        elif arguments.file:
            cluster.export(arguments.file)
        else:
            print(cluster.export(), end="")
    return 0
