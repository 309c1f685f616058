"""Host controllers in a process that has no API server of its own."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from fakecp.api.errors import StatusError, UsageError
from fakecp.client.client import RemoteClient
from fakecp.client.transport import Transport
from fakecp.controllers.runtime import server_clock
from fakecp.controllers.runtime.manager import Manager
from fakecp.sdk.clock import Clock
from fakecp.sdk.controller import Environment, Program
from fakecp.sdk.entropy import Entropy
from fakecp.sdk.journal import Journal
from fakecp.sdk.resets import Resets


@contextlib.contextmanager
def manager_for(kubeconfig: Path, programs: Sequence[Program] = (), *, watching: bool = True) -> Iterator[Manager]:
    """Needs a running loop. A server that cannot be reached, or refuses the credentials, is a UsageError."""
    transport = Transport(kubeconfig)
    try:
        transport.request("GET", "/api")
        version = transport.request("GET", "/version")["gitVersion"]
    except StatusError as error:
        raise UsageError(f"{kubeconfig}: {error}") from None
    clock, resets = Clock(), Resets()
    shared = (clock, Entropy(None), Journal(clock), resets)
    environment = Environment(*shared, version, transport.authority, foreign=True)
    with contextlib.closing(RemoteClient(transport, watching=watching)) as client:
        manager = Manager(client, environment, programs)
        try:
            with server_clock.followed(transport, manager):
                yield manager
        finally:
            manager.stop()
