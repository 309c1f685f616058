import argparse
import json

from fakecp.cli import connecting, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("pod", metavar="pod/NAME")
    parser.add_argument("-n", "--namespace", default="default")
    parser.add_argument("--json", action="store_true", help="every decision with all of its details")


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        story = cluster.why(arguments.pod, namespace=arguments.namespace)
    print(json.dumps(story, indent=2) if arguments.json else "\n".join(map(terminal.line, story["text"].split("\n"))))
    return 0
