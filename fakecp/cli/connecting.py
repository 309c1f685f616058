"""How the commands that steer a running cluster find it."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from fakecp.api.errors import UsageError
from fakecp.testing.cluster import Cluster, ClusterError


def add_option(*parsers: argparse.ArgumentParser) -> None:
    for parser in parsers:
        summary = "the admin's (default: $FAKECP_KUBECONFIG, else $KUBECONFIG)"
        parser.add_argument("--kubeconfig", type=Path, metavar="FILE", help=summary)


@contextlib.contextmanager
def connected(arguments: argparse.Namespace) -> Iterator[Cluster]:
    """~/.kube/config is never read, so that no command meets a real cluster by accident."""
    path = arguments.kubeconfig or os.environ.get("FAKECP_KUBECONFIG") or os.environ.get("KUBECONFIG")
    if not path:
        raise UsageError("give --kubeconfig, or set KUBECONFIG as `fakecp up` has printed it")
    try:
        with Cluster.connect(path) as cluster:
            yield cluster
    except ClusterError as error:
        raise UsageError(str(error)) from None
