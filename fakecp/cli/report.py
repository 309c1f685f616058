import argparse
from pathlib import Path

from fakecp.cli import connecting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    connecting.add_option(parser)
    parser.add_argument("file", type=Path, metavar="FILE.html")


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        cluster.report(arguments.file)
    return 0
