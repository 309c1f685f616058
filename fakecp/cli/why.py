import argparse
import json

from fakecp.cli import connecting, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("reference", metavar="KIND/NAME", help="a bare name is a pod's")
    parser.add_argument("-n", "--namespace", default="default")
    parser.add_argument(
        "--json", action="store_true", help="with the whole tree, more writes, and each decision's details"
    )


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        story = cluster.why(arguments.reference, namespace=arguments.namespace)
    print(json.dumps(story, indent=2) if arguments.json else "\n".join(map(terminal.line, story["text"].split("\n"))))
    return 0
