"""The parts of a running cluster, and the controls that concern all of them."""

import asyncio
import time
from collections.abc import Sequence

from fakecp.api.resources import PODS
from fakecp.auth.credentials import Credentials
from fakecp.control.checkpoint import Checkpoint
from fakecp.control.clock_feed import ClockFeed
from fakecp.controllers.runtime.manager import Manager
from fakecp.registry.registry import Registry
from fakecp.sdk.extension import Extension
from fakecp.server.traffic import Traffic


class ControlPlane:
    baseline: Checkpoint
    """The state in which the cluster became ready."""

    def __init__(
        self,
        preset: str,
        server: str,
        credentials: Credentials,
        registry: Registry,
        manager: Manager,
        extensions: Sequence[Extension],
    ) -> None:
        self.preset, self.credentials, self.registry, self.manager = preset, credentials, registry, manager
        self.server = server
        """Its URL. Connections wait there until the cluster is ready."""
        self.extensions = extensions
        backend = registry.backend
        self.store, self.catalog, self.authorizer = backend.store, backend.catalog, backend.authorizer
        self.clock, self.entropy, self.journal = backend.clock, backend.entropy, backend.journal
        self.resets, self.client = backend.resets, manager.client
        self.traffic, self.clock_feed = Traffic(self.clock, self.resets), ClockFeed(self.clock)
        self.steering = asyncio.Lock()
        """Held while settling, advancing or resetting, so that these run one at a time."""

    async def mark_ready(self) -> None:
        """A reset comes back to this state."""
        self.baseline = self.checkpoint()
        if self.client.list(PODS):
            # Having placed them, the controllers would otherwise meet the first test in another state than the second.
            self.resets.run(is_reset=True)
            self.manager.rewind(self.baseline.taken_at)
            await self.manager.settle(None)
        self.manager.mark_untouched()

    async def advance(self, seconds: float, timeout_seconds: float) -> None:
        # Stored first, so that the clock does not go back however the server ends.
        self.store.log.set_setting("lead", str(self.clock.now() + seconds - time.time()))
        try:
            await self.manager.advance(seconds, timeout_seconds)
        finally:
            self.clock_feed.publish()

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.store, self.clock, self.entropy, self.journal)

    async def reset(self, timeout_seconds: float) -> None:
        await self._go_back(self.baseline, timeout_seconds, is_reset=True)
        self.manager.mark_untouched()

    async def restore(self, checkpoint: Checkpoint, timeout_seconds: float) -> None:
        await self._go_back(checkpoint, timeout_seconds, is_reset=False)

    async def _go_back(self, checkpoint: Checkpoint, timeout_seconds: float, *, is_reset: bool) -> None:
        self.manager.stand_down()
        try:
            checkpoint.restore(frozen=self.clock.frozen and not is_reset)
            self.resets.run(is_reset=is_reset)
        finally:
            # Also if the disk is full: those that stood down have to start again.
            self.manager.rewind(checkpoint.taken_at)
        self.clock_feed.publish(restored=checkpoint.taken_at)
        await self.manager.settle(timeout_seconds)
