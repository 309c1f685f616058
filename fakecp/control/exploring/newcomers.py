"""Whether a program is an operator shows only when it watches, so an exploration gives each one time for that."""

import asyncio
import time

from fakecp.control.operators import processes, programs, rest
from fakecp.control.operators.roster import Roster

START_SECONDS = 60


class Newcomers:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._bystanders: set[tuple[str, str]] = set()
        """The users and images of those that have had their time."""

    async def rest(self, timeout_seconds: float) -> None:
        """As `rest.wait`, and until each program has watched, or has been idle for as long as the patience."""
        await rest.wait(self._roster, timeout_seconds)
        while self._undecided():
            await self._give_time()
            await rest.wait(self._roster, timeout_seconds)

    async def _give_time(self) -> None:
        began = worked = time.monotonic()
        used = 0.0
        while undecided := self._undecided():
            now = time.monotonic()
            if now - worked > self._roster.patience_with_programs or now - began > START_SECONDS:
                self._bystanders |= undecided
                return
            sample = processes.sample(pid for user, _ in undecided for pid in self._roster.programs.pids(user))
            if sample.working or abs(sample.cpu_seconds - used) > rest.WORK_SECONDS:
                worked = now
            used = sample.cpu_seconds
            await asyncio.sleep(rest.POLL_SECONDS)

    def _undecided(self) -> set[tuple[str, str]]:
        known = {user for user, each in self._roster.by_user.items() if each.can_restart}
        running = {(programs.user_of(each), each.image) for each in self._roster.programs.lasting()}
        return {each for each in running if each[0] not in known} - self._bystanders
