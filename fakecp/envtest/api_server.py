"""In the place of kube-apiserver: a cluster like that of `fakecp up`, which also listens where envtest says.

It keeps its own port too. envtest does not hand over the authority of the certificate that it supplies, so the programs
in pods and the cluster's own kubeconfig could not verify that one.
"""

import contextlib
import dataclasses
import os
import socket
import urllib.parse
from collections.abc import AsyncIterator
from pathlib import Path

from fakecp.api.errors import UsageError
from fakecp.cluster import lifecycle
from fakecp.cluster.config import Config
from fakecp.envtest import etcd
from fakecp.envtest.flags import Flags
from fakecp.server import listener

ETCD_TIMEOUT_SECONDS = 10


@contextlib.asynccontextmanager
async def running(config: Config, flags: Flags, *, is_bare: bool) -> AsyncIterator[lifecycle.Running]:
    auth, serving_pem = flags.auth(is_bare=is_bare), flags.serving_pem()
    # Bound first: envtest's probe then waits for its answer, instead of sleeping between attempts.
    with listener.bind(*flags.address(), allow_remote=config.allow_remote) as listening:
        config = dataclasses.replace(flags.applied_to(config, is_bare=is_bare), data=_data_file(flags), port=0)
        async with lifecycle.running(config, auth) as cluster:
            clients = cluster.plane.credentials.authority + auth.client_authorities
            async with listener.serving(cluster.app, listening, serving_pem, clients):
                yield cluster


def _data_file(flags: Flags) -> Path:
    given = flags.last("etcd-servers")
    try:
        url = urllib.parse.urlsplit(given)
        if url.scheme != "http":
            raise ValueError("it is no http:// URL")
        with socket.create_connection((url.hostname, url.port or 80), ETCD_TIMEOUT_SECONDS) as connection:
            connection.sendall(b"GET %s HTTP/1.0\r\n\r\n" % etcd.FOLDER_PATH)
            with connection.makefile("rb") as answer:
                head, _, folder = answer.read(65536).partition(b"\r\n\r\n")
        if head != b"HTTP/1.0 200 OK":
            raise ValueError("another server answered")
    except (OSError, ValueError) as error:
        raise UsageError(f"--etcd-servers={given} must name the `etcd` of `fakecp envtest`: {error}") from None
    return Path(os.fsdecode(folder), "fakecp.db")
