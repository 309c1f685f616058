import argparse

from fakecp.cli import connecting

add_arguments = connecting.add_option


def run(arguments: argparse.Namespace) -> int:
    with connecting.connected(arguments) as cluster:
        cluster.reset()
    return 0
