"""Host controllers in a process that has no API server of its own."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from fakecp.api.clock import Clock
from fakecp.api.entropy import Entropy
from fakecp.api.errors import StatusError, UsageError
from fakecp.api.journal import Journal
from fakecp.controllers.remote import server_clock
from fakecp.controllers.remote.client import RemoteClient
from fakecp.controllers.remote.transport import Transport
from fakecp.controllers.runtime.controller import Environment
from fakecp.controllers.runtime.manager import Manager
from fakecp.controllers.runtime.programs import Program


@contextlib.contextmanager
def manager_for(kubeconfig: Path, programs: Sequence[Program] = (), *, watching: bool = True) -> Iterator[Manager]:
    """Needs a running loop. A server that cannot be reached, or refuses the credentials, is a UsageError."""
    transport = Transport(kubeconfig)
    try:
        transport.request("GET", "/api")
    except StatusError as error:
        raise UsageError(f"{kubeconfig}: {error}") from None
    clock = Clock()
    environment = Environment(clock, Entropy(None), Journal(clock), programs, transport.authority, foreign=True)
    with contextlib.closing(RemoteClient(transport, watching=watching)) as client:
        manager = Manager(client, environment)
        try:
            with server_clock.followed(transport, manager):
                yield manager
        finally:
            manager.stop()
