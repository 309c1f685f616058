from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import JOBS
from fakecp.controllers.batch import jobs
from fakecp.gocompat import times
from fakecp.sdk.controller import Controller, Requeue, Watch, itself
from fakecp.sdk.protocols import Propagation


class FinishedJobReaper(Controller[ObjectKey]):
    """Delete a finished Job once its ttlSecondsAfterFinished has run out."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(JOBS, itself)

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        job = self.client.find(JOBS, key)
        if job is None or meta.is_deleting(job) or "ttlSecondsAfterFinished" not in job["spec"]:
            return None
        finished = meta.dig(jobs.ending(job), "lastTransitionTime")
        if not finished:
            return None
        expiry = times.parse_timestamp(finished) + job["spec"]["ttlSecondsAfterFinished"]
        if self.clock.now() < expiry:
            return Requeue(at=expiry)
        # The UID spares a newer Job that has taken the same name.
        await self.client.delete(JOBS, key, uid=meta.uid(job), propagation=Propagation.FOREGROUND)
        return None
