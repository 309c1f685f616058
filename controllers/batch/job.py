"""Run a Job's pods until enough have succeeded or too many have failed.

A pod is counted exactly once, as upstream does it: its UID goes into the status, then its finalizer is removed, then
the UID becomes a number.
"""

import itertools
from collections.abc import Hashable

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import Conflict, NotFound, StatusError
from fakecp.api.meta import Object
from fakecp.api.resources import JOBS, PODS
from fakecp.controllers.batch import indexes, jobs
from fakecp.controllers.batch.progress import FAILURE, SUCCESS, Progress, Verdict
from fakecp.controllers.batch.strays import StrayPodReleaser
from fakecp.controllers.core.reconciling import pace, remove_finalizer, soonest
from fakecp.controllers.workloads import readiness
from fakecp.controllers.workloads.pod_owner import PodOwner, from_template
from fakecp.domain import pods
from fakecp.sdk.controller import Requeue

ZERO_WHEN_ABSENT = ("active", "succeeded", "failed", "completedIndexes", "conditions")
RELEASE_ATTEMPTS = 5


class JobController(PodOwner):
    resource, adoption_finalizers = JOBS, (jobs.TRACKING,)

    def start(self) -> None:
        worker = self.context.worker
        worker.own(self.context.manager.host(f"{worker.name}/strays", StrayPodReleaser, self.client))

    def slot(self, pod: Object) -> Hashable:
        return indexes.of(pod)

    async def sync(self, owner: Object) -> Requeue | None:
        if jobs.ending(owner) or not jobs.is_ours(owner):
            return None
        if "startTime" not in owner["status"] and not owner["spec"].get("suspend"):
            owner = await self._write(owner, startTime=self.clock.timestamp())
        progress = Progress(owner, await self.claim_pods(owner))
        verdict, retry_at = progress.verdict(self.clock.now()), None
        streak = progress.streak(self.memory(owner).failures.get(None, (0, 0.0)))
        try:
            if verdict:
                for pod in progress.active:
                    await self.delete_pod(owner, pod, "job-ended", f"has ended: {verdict.message}")
            elif not meta.is_deleting(owner) and not await self._remove_excess(progress):
                retry_at = await self._add_missing(progress, streak)
        except StatusError:
            await self._count(progress, None, streak)
            raise
        job = await self._count(progress, verdict, streak)
        if verdict:
            await self._finish(job, verdict)
        elif not meta.is_deleting(job):
            await self._note_suspension(job)
        await pace(len(progress.members))
        return None if verdict else soonest([retry_at, progress.deadline])

    async def _remove_excess(self, progress: Progress) -> bool:
        """These pods lose their finalizer first, so they do not count as failures."""
        job, now = progress.job, self.clock.now()
        by_worth = sorted(progress.active, key=lambda pod: readiness.worth(pod, now))
        if jobs.is_indexed(job):
            by_worth = list({indexes.of(pod): pod for pod in by_worth if progress.is_in_range(pod)}.values())
        kept = {meta.uid(pod) for pod in by_worth[max(len(by_worth) - progress.wanted, 0) :]}
        excess = [pod for pod in progress.active if meta.uid(pod) not in kept]
        cause, why = ("suspend", "was suspended") if job["spec"].get("suspend") else ("scale-down", "needs fewer pods")
        for pod in excess:
            await self._release(pod)
            await self.delete_pod(job, pod, cause, why)
        return bool(excess)

    async def _add_missing(self, progress: Progress, streak: tuple[int, float]) -> float | None:
        """Returns when a back-off ends, if one holds a pod back."""
        job, now = progress.job, self.clock.now()
        stopping = list(filter(jobs.is_terminating, progress.members)) if jobs.waits_for_terminating(job) else []
        missing = progress.wanted - len(progress.active) - len(stopping)
        if missing <= 0:
            return None
        if "backoffLimitPerIndex" not in job["spec"] and now < (due := streak[1] + jobs.back_off(streak[0])):
            return due
        taken = progress.done | progress.given_up | set(map(indexes.of, (*progress.active, *stopping)))
        pending = (index for index in range(job["spec"].get("completions") or 0) if index not in taken)
        held = []
        for index in itertools.islice(pending if jobs.is_indexed(job) else itertools.repeat(-1), missing):
            before = progress.to_retry.get(index)
            if before and now < (due := jobs.finished_at(before) + jobs.back_off(indexes.attempts_before(before) + 1)):
                held.append(due)
                continue
            pod = from_template(job, job["spec"]["template"])
            pod["metadata"]["finalizers"] = list(dict.fromkeys([*meta.finalizers(pod), jobs.TRACKING]))
            if jobs.is_indexed(job):
                indexes.assign(job, pod, index, before)
            if not await self.create_pod(job, pod):
                break
        return min(held, default=None)

    async def _count(self, progress: Progress, verdict: Verdict | None, streak: tuple[int, float]) -> Object:
        job = progress.job
        ending = verdict is not None or meta.is_deleting(job)
        held = set() if ending else set(map(meta.uid, progress.to_retry.values()))
        failing = verdict is not None and verdict.type == FAILURE
        stopped = [pod for pod in progress.unrecorded if pods.phase(pod) != "Succeeded"]
        ended = {
            "succeeded": [] if jobs.is_indexed(job) else progress.newly_succeeded,
            "failed": filter(progress.counts_as_failure, stopped if failing else progress.newly_failed),
        }
        uncounted = {
            outcome: uids
            for outcome, new in ended.items()
            if (uids := [*progress.uncounted.get(outcome, ()), *(u for u in map(meta.uid, new) if u not in held)])
        }
        job = await self._write(job, uncountedTerminatedPods=uncounted, **self._standing(progress, verdict))
        self.memory(job).failures[None] = streak
        for pod in progress.members:
            if (ending or pods.is_finished(pod) or jobs.has_failed(job, pod)) and meta.uid(pod) not in held:
                await self._release(pod)
        totals = {outcome: job["status"].get(outcome, 0) + len(uids) for outcome, uids in uncounted.items()}
        return await self._write(job, uncountedTerminatedPods={}, **totals)

    def _standing(self, progress: Progress, verdict: Verdict | None) -> Object:
        job, members = progress.job, self.controlled(PODS, progress.job)
        active = list(filter(pods.is_active, members))
        standing: Object = {
            "active": len(active),
            "ready": sum(map(pods.is_ready, active)),
            "terminating": sum(map(jobs.is_terminating, members)),
        }
        if jobs.is_indexed(job):
            standing |= {"succeeded": len(progress.done), "completedIndexes": indexes.to_text(progress.done)}
        if "backoffLimitPerIndex" in job["spec"]:
            standing["failedIndexes"] = indexes.to_text(progress.given_up)
        if verdict and not jobs.true_condition(job, verdict.type):
            standing["conditions"] = self._with_condition(job, verdict)
        return standing

    async def _finish(self, job: Object, verdict: Verdict) -> None:
        if job["status"]["terminating"] or job["status"].get("active"):
            return
        if verdict.type != SUCCESS:
            await self._write(job, conditions=self._with_condition(job, verdict._replace(type="Failed")))
            await self.events.warning(job, verdict.reason, verdict.message)
            return
        complete = self._with_condition(job, verdict._replace(type="Complete"))
        await self._write(job, conditions=complete, completionTime=self.clock.timestamp())
        if job["status"].get("succeeded", 0) > job["spec"].get("completions", float("inf")):
            message = "Too many succeeded pods running after completion count reached"
            await self.events.warning(job, "TooManySucceededPods", message)
        await self.events.normal(job, "Completed", "Job completed")

    async def _note_suspension(self, job: Object) -> None:
        suspend = bool(job["spec"].get("suspend"))
        if suspend == bool(jobs.true_condition(job, "Suspended")):
            return
        word = "Suspended" if suspend else "Resumed"
        change = Verdict("Suspended", f"Job{word}", f"Job {word.lower()}")
        # The time that it spent suspended does not count against its deadline.
        restart = {} if suspend else {"startTime": self.clock.timestamp()}
        await self._write(job, conditions=self._with_condition(job, change, str(suspend)), **restart)
        await self.events.normal(job, word, change.message)

    def _with_condition(self, job: Object, verdict: Verdict, status: str = "True") -> list[Condition]:
        now = self.clock.timestamp()
        condition = Condition(type=verdict.type, status=status, reason=verdict.reason, message=verdict.message)
        return conditions.updated(conditions.of(job), {**condition, "lastProbeTime": now}, now)

    async def _release(self, pod: Object) -> None:
        """A conflict is retried here: a new reconcile would count a pod that was stopped meanwhile as a failure."""
        for attempts_left in reversed(range(RELEASE_ATTEMPTS)):
            latest = self.client.find(PODS, meta.key(pod))
            try:
                if latest and meta.uid(latest) == meta.uid(pod) and jobs.is_tracked(latest):
                    await remove_finalizer(self.client, PODS, latest, jobs.TRACKING)
                return
            except NotFound:
                return
            except Conflict:
                if not attempts_left:
                    raise

    async def _write(self, job: Object, **changes: object) -> Object:
        status = {name: v for name, v in (job["status"] | changes).items() if v or name not in ZERO_WHEN_ABSENT}
        return job if status == job["status"] else await self.client.update(JOBS, job | {"status": status}, "status")
