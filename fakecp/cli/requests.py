import argparse
import json

from fakecp.cli import connecting, terminal
from fakecp.testing.requests import READS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    for option in ("--verb", "--resource", "--user"):
        parser.add_argument(option, default="", help="only those with this one")
    parser.add_argument("--writes", action="store_true", help="leave out get, list and watch")
    parser.add_argument("--json", action="store_true", help="one JSON object for each request")
    parser.add_argument("--clear", action="store_true", help="empty the log instead of printing it")


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        if arguments.clear:
            cluster.requests.clear()
            return 0
        for request in cluster.requests.list(verb=arguments.verb, resource=arguments.resource, user=arguments.user):
            if not (arguments.writes and request.verb in READS):
                print(json.dumps(request._asdict()) if arguments.json else terminal.line(str(request)))
    return 0
