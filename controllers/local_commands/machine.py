"""What the programs of one cluster have in common: the server's settings, and the ports of this machine."""

import asyncio
import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from fakecp.api.errors import UsageError
from fakecp.api.meta import ObjectKey
from fakecp.controllers.local_commands import bubblewrap
from fakecp.controllers.local_commands.child import Child
from fakecp.controllers.local_commands.network import Network, PrivateNetwork

INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR")
"""All that a program gets of the server's environment, unless the user names more."""
HAND_OVER_SECONDS = 4
"""How long a program waits for the ports of one that is shutting down."""


class Claim(NamedTuple):
    pod: ObjectKey
    ports: set[int]
    child: Child


class Supervisor(Protocol):
    """Steers the commands that are operators. Each method takes the LocalCommand."""

    def may_start(self, command: Any) -> bool:
        """If not, it calls the command's `start` when the time has come."""

    def note_exit(self, command: Any, code: int) -> None:
        """The process has ended by itself, and the kubelet is about to learn of it."""


class Machine:
    supervisor: Supervisor | None = None

    def __init__(self, server: str, passed: Sequence[str], networking: str) -> None:
        self._server, self._networking = server, networking
        self.inherited = {name: os.environ[name] for name in (*INHERITED, *passed) if name in os.environ}
        self._claims: list[Claim] = []

    async def await_hand_over(self, ports: set[int]) -> None:
        if leaving := [each.child.code for each in self._holders(ports) if each.child.signalled]:
            await asyncio.wait(leaving, timeout=HAND_OVER_SECONDS)

    def network_for(self, ports: set[int]) -> tuple[Network, str]:
        """With the reason for a private one that nobody asked for. Raises UsageError."""
        holder = next(iter(self._holders(ports)), None)
        taken = f"port {min(holder.ports & ports)} is held by pod {holder.pod}" if holder else ""
        if not taken and self._networking != "private":
            return Network(self._server), ""
        if self._networking == "shared":
            raise UsageError(f"{taken}, and --program-network=shared keeps all programs on this machine's network")
        if problem := bubblewrap.problem():
            need = taken or "--program-network is private"
            raise UsageError(f"{need}, and it can have no network of its own: {problem}")
        return PrivateNetwork(self._server), taken

    def claim(self, claim: Claim) -> None:
        self._claims.append(claim)
        claim.child.code.add_done_callback(lambda _: self._claims.remove(claim))

    def _holders(self, ports: set[int]) -> list[Claim]:
        return [each for each in self._claims if each.ports & ports and not each.child.code.done()]
