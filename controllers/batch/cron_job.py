"""Start a CronJob's Jobs on schedule, and keep only so many of the finished ones."""

import contextlib
import itertools
from collections.abc import Iterable
from datetime import datetime

from fakecp.api import meta
from fakecp.api.errors import AlreadyExists, StatusError
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRON_JOBS, JOBS
from fakecp.controllers.batch import jobs
from fakecp.controllers.core.reconciling import is_namespace_terminating, soonest, write_status
from fakecp.gocompat import cron, times
from fakecp.sdk import cache
from fakecp.sdk.controller import Context, Controller, Requeue, Watch, its_controller, itself
from fakecp.sdk.events import reference
from fakecp.sdk.protocols import Propagation

SCHEDULED_AT = "batch.kubernetes.io/cronjob-scheduled-timestamp"
HISTORY_LIMITS = {"Complete": "successfulJobsHistoryLimit", "Failed": "failedJobsHistoryLimit"}
MANY_MISSED = 100


class CronJobController(Controller[ObjectKey]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._alarms: dict[ObjectKey, float] = {}

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CRON_JOBS, self._changed)
        yield Watch(JOBS, its_controller(CRON_JOBS.kind))

    def _changed(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        """As upstream, a new schedule starts no Job by itself: it only brings the next look forward."""
        if old and new and _timetable(old) != _timetable(new):
            with contextlib.suppress(ValueError):
                if due := _next_run(new, cron.parse(*_timetable(new)), self.clock.now()):
                    key = meta.key(new)
                    self._alarms[key] = min(due, self._alarms.get(key, due))
                    self.context.worker.enqueue_at(key, self._alarms[key])
                    return ()
        return itself(old, new)

    async def reconcile(self, key: ObjectKey) -> Requeue | None:
        self._alarms.pop(key, None)
        if requeue := await self._sync(key):
            self._alarms[key] = min(requeue.at, self._alarms.get(key, requeue.at))
        return soonest([self._alarms.get(key)])

    async def _sync(self, key: ObjectKey) -> Requeue | None:
        owner = self.client.find(CRON_JOBS, key)
        if owner is None:
            return None
        children = self.client.indexed(JOBS, cache.by_owner, meta.uid(owner))
        owner = await self._take_stock(owner, children, trimmed=await self._trim_history(owner, children))
        if meta.is_deleting(owner) or owner["spec"].get("suspend"):
            return None
        schedule, now = await self._schedule(owner), self.clock.now()
        if schedule is None:
            return None
        due = await self._latest_due(owner, schedule, now)
        if due is not None:
            await self._run(owner, due)
        return soonest([_next_run(owner, schedule, now)])

    async def _take_stock(self, owner: Object, children: Iterable[Object], trimmed: list[Object]) -> Object:
        """Bring the list of active Jobs up to date."""
        status, by_uid = owner["status"], {meta.uid(job): job for job in children}
        listed = {each.get("uid"): each for each in status.get("active", ())}
        active = [each for uid, each in listed.items() if uid in by_uid and not jobs.ending(by_uid[uid])]
        successes = [
            job["status"].get("completionTime") for job in by_uid.values() if jobs.true_condition(job, "Complete")
        ]
        latest = max(filter(None, [status.get("lastSuccessfulTime"), *successes]), default=None)
        owner = await write_status(
            self.client, CRON_JOBS, owner, status | {"active": active, "lastSuccessfulTime": latest}
        )
        for uid, job in by_uid.items():
            name, ending = meta.name(job), jobs.ending(job)
            if ending and uid in listed and job not in trimmed:
                await self.events.normal(
                    owner, "SawCompletedJob", f"Saw completed job: {name}, condition: {ending['type']}"
                )
            elif not ending and uid not in listed and not meta.is_deleting(job):
                message = f"Saw a job that the controller did not create or forgot: {name}"
                await self.events.warning(owner, "UnexpectedJob", message)
        for uid, each in listed.items():
            if uid not in by_uid:
                await self.events.normal(owner, "MissingJob", f"Active job went missing: {each.get('name', '')}")
        return owner

    async def _trim_history(self, owner: Object, children: Iterable[Object]) -> list[Object]:
        trimmed = []
        kept = [job for job in children if not meta.is_deleting(job)]
        kept.sort(key=lambda job: job["status"].get("startTime") or job["metadata"]["creationTimestamp"])
        for outcome, limit in HISTORY_LIMITS.items():
            finished = [job for job in kept if jobs.true_condition(job, outcome)]
            trimmed += finished[: max(len(finished) - owner["spec"].get(limit, len(finished)), 0)]
        for job in trimmed:
            await self._delete(owner, meta.name(job))
        return trimmed

    async def _schedule(self, owner: Object) -> cron.Schedule | None:
        text, zone = _timetable(owner)
        try:
            schedule = cron.parse(text, zone)
        except ValueError as error:
            await self.events.warning(owner, "UnparseableSchedule", f"unparseable schedule: {quote(text)} : {error}")
            return None
        if schedule.after(self.clock.now()) is None:
            message = f"invalid schedule: {text} : time difference between two schedules is less than 1 second"
            await self.events.warning(owner, "InvalidSchedule", message)
            return None
        return schedule

    async def _latest_due(self, owner: Object, schedule: cron.Schedule, now: float) -> int | None:
        """Of the runs that were missed, only the last is made up for."""
        due = schedule.latest(_last_run(owner), now)
        # The spare second is for the time that it takes to wake up, which a deadline of 0 would not allow.
        since = max(_last_run(owner), now - owner["spec"].get("startingDeadlineSeconds", now) - 1)
        if due is None or due <= since:
            return None
        missed = itertools.takewhile(lambda moment: moment <= now, cron.moments(schedule, since))
        if any(itertools.islice(missed, MANY_MISSED, None)):
            message = "too many missed start times. Set or decrease .spec.startingDeadlineSeconds or check clock skew"
            await self.events.warning(owner, "TooManyMissedTimes", message)
        return due

    async def _run(self, owner: Object, due: int) -> None:
        active, policy = owner["status"].get("active", []), owner["spec"].get("concurrencyPolicy")
        if active and policy == "Forbid":
            message = "Not starting job because prior execution is running and concurrency policy is Forbid"
            await self.events.normal(owner, "JobAlreadyActive", message)
            return
        while active and policy == "Replace":
            await self._delete(owner, active[0]["name"])
            active = active[1:]
        wanted = _job(owner, due)
        try:
            job = await self.client.create(JOBS, wanted)
        except AlreadyExists:
            job = await self.client.get(JOBS, meta.key(wanted))
            if meta.dig(meta.controller_of(job), "uid") != meta.uid(owner):
                return
        except StatusError as error:
            if is_namespace_terminating(error):
                return
            await self.events.warning(owner, "FailedCreate", f"Error creating job: {error}")
            raise
        else:
            await self.events.normal(owner, "SuccessfulCreate", f"Created job {meta.name(job)}")
        if not jobs.ending(job) and all(each.get("uid") != meta.uid(job) for each in active):
            active = [*active, reference(job)]
        status = owner["status"] | {"active": active, "lastScheduleTime": times.timestamp(due)}
        await write_status(self.client, CRON_JOBS, owner, status)

    async def _delete(self, owner: Object, name: str) -> None:
        await self.client.delete(JOBS, ObjectKey(meta.namespace(owner), name), propagation=Propagation.BACKGROUND)
        await self.events.normal(owner, "SuccessfulDelete", f"Deleted job {name}")


def _timetable(owner: Object) -> tuple[str, str]:
    return owner["spec"]["schedule"], owner["spec"].get("timeZone", "")


def _last_run(owner: Object) -> float:
    return times.parse_timestamp(owner["status"].get("lastScheduleTime") or owner["metadata"]["creationTimestamp"])


def _next_run(owner: Object, schedule: cron.Schedule, now: float) -> int | None:
    return schedule.after(schedule.latest(_last_run(owner), now) or _last_run(owner))


def _job(owner: Object, due: int) -> Object:
    template = owner["spec"]["jobTemplate"]
    given = template.get("metadata") or {}
    local = datetime.fromtimestamp(due, cron.zone(owner["spec"].get("timeZone", "")))
    metadata = {
        "namespace": meta.namespace(owner),
        "name": f"{meta.name(owner)}-{due // 60}",
        "labels": given.get("labels"),
        "annotations": given.get("annotations", {}) | {SCHEDULED_AT: local.isoformat().replace("+00:00", "Z")},
        "ownerReferences": [meta.owner_reference(owner)],
    }
    return {"metadata": metadata, "spec": template["spec"]}
