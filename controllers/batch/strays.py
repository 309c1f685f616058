from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import JOBS, PODS
from fakecp.controllers.batch import jobs
from fakecp.controllers.core.reconciling import remove_finalizer
from fakecp.sdk import cache
from fakecp.sdk.controller import Controller, Watch


class StrayPodReleaser(Controller[ObjectKey]):
    """Take the tracking finalizer off the pods that no Job is going to count."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(PODS, lambda old, new: [meta.key(new)] if new and jobs.is_tracked(new) else ())
        yield Watch(JOBS, self._job_changed)

    def _job_changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if old and (new is None or jobs.ending(new)):
            return map(meta.key, filter(jobs.is_tracked, self.client.indexed(PODS, cache.by_owner, meta.uid(old))))
        return ()

    async def reconcile(self, key: ObjectKey) -> None:
        pod = self.client.find(PODS, key)
        if pod and jobs.is_tracked(pod) and self._is_stray(pod):
            await remove_finalizer(self.client, PODS, pod, jobs.TRACKING)

    def _is_stray(self, pod: Object) -> bool:
        owner = meta.controller_of(pod)
        if owner is None:
            return True
        if (owner["apiVersion"], owner["kind"]) != (JOBS.api_version, JOBS.kind):
            return False
        job = self.client.find(JOBS, ObjectKey(meta.namespace(pod), owner["name"]))
        return job is None or meta.uid(job) != owner["uid"] or (jobs.is_ours(job) and jobs.ending(job) is not None)
