import argparse

from fakecp.api.errors import UsageError
from fakecp.cli import connecting
from fakecp.gocompat import times


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("action", nargs="?", choices=("advance", "freeze", "resume"), help="without one, only look")
    parser.add_argument("duration", nargs="?", help="for advance: 90s, 5m, 24h")


def run(arguments: argparse.Namespace) -> int:
    if (arguments.action == "advance") != (arguments.duration is not None):
        raise UsageError("advance takes a duration, such as 5m, and nothing else does")
    try:
        seconds = times.parse_duration(arguments.duration or "0")
    except ValueError as error:
        raise UsageError(str(error)) from None
    with connecting.connected(arguments) as cluster:
        if arguments.action == "advance":
            cluster.clock.advance(seconds)
        elif arguments.action:
            getattr(cluster.clock, arguments.action)()
        print(times.timestamp(cluster.clock.now().timestamp()))
    return 0
