import argparse
import json

from fakecp.api.errors import UsageError
from fakecp.cli import connecting

_MATCHES = {
    "image": "without a tag it stands for all tags; * stands for anything",
    "selector": "on the pod's labels, as kubectl takes it",
    "namespace": "default: all",
    "container": "only the container of this name",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("add", help="steer the pods that match, now and later, and print the rule's id")
    for name, meaning in _MATCHES.items():
        add.add_argument(f"--{name}", default="", help=meaning)
    add.add_argument("settings", nargs="+", metavar="NAME=VALUE", help="annotations without fakecp.test/: run-for=30s")
    actions.add_parser("list", help="print each rule as JSON, with the number of pods that it has steered")
    actions.add_parser("clear", help="remove every rule")
    connecting.add_option(*actions.choices.values())


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        if arguments.action == "add":
            match = {name: getattr(arguments, name) for name in _MATCHES}
            print(cluster.behaviours.add(**match, **dict(map(_setting, arguments.settings))).id)
        elif arguments.action == "list":
            for rule in cluster.behaviours.list():
                print(json.dumps(rule))
        else:
            cluster.behaviours.clear()
    return 0


def _setting(word: str) -> tuple[str, str]:
    name, equals, value = word.partition("=")
    if name in _MATCHES:
        raise UsageError(f"{name} chooses pods, and is given as --{name}")
    if not equals:
        raise UsageError(f"a setting is given as NAME=VALUE, not as {word}")
    return name, value
