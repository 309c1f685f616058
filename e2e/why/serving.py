import contextlib
import subprocess
import sys
from typing import NamedTuple

import fakecp

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
"""Keeps Chromium off the network."""


class Served(NamedTuple):
    cluster: fakecp.Cluster
    link: str
    process: subprocess.Popen


@contextlib.contextmanager
def serving(kubeconfig, *options):
    """The cluster of a `fakecp up`, and the link that it prints."""
    command = [sys.executable, "-m", "fakecp", "up", "--exit-with-stdin", f"--kubeconfig={kubeconfig}", *options]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as server:
        link = next(line.split()[-1] for line in server.stderr if line.startswith("watch it at"))
        with fakecp.Cluster.connect(kubeconfig) as cluster:
            yield Served(cluster, link, server)
        server.communicate()
