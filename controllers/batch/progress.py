"""How far a Job has come, and whether that ends it. No I/O."""

from collections.abc import Iterator
from typing import NamedTuple

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.controllers.batch import indexes, jobs
from fakecp.domain import pods
from fakecp.gocompat import times

SUCCESS, FAILURE = "SuccessCriteriaMet", "FailureTarget"


class Verdict(NamedTuple):
    """The condition that announces a Job's end while its last pods are still stopping."""

    type: str
    reason: str
    message: str


class Progress:
    """The Job's status plus those of its pods that have ended but are not in the status yet."""

    def __init__(self, job: Object, members: list[Object]) -> None:
        self.job, self.spec, self.members = job, job["spec"], members
        status, completions = job["status"], self.spec.get("completions") or 0
        self.uncounted: Object = status.get("uncountedTerminatedPods") or {}
        recorded = {uid for uids in self.uncounted.values() for uid in uids}
        self._tracked = [pod for pod in members if jobs.is_tracked(pod) and self.is_in_range(pod)]
        self.unrecorded = [pod for pod in self._tracked if meta.uid(pod) not in recorded]
        self.newly_succeeded = [pod for pod in self.unrecorded if pods.phase(pod) == "Succeeded"]
        self.newly_failed = [pod for pod in self.unrecorded if jobs.has_failed(job, pod)]
        self.active = list(filter(pods.is_active, members))

        self.done = indexes.from_text(status.get("completedIndexes"), completions)
        self.given_up = indexes.from_text(status.get("failedIndexes"), completions)
        self.succeeded = self._total("succeeded") + len(self.newly_succeeded)
        self.failed = self._total("failed") + sum(map(self.counts_as_failure, self.newly_failed))
        if jobs.is_indexed(job):
            self.done |= set(map(indexes.of, self.newly_succeeded)) - self.given_up
            self.succeeded = len(self.done)
        self.to_retry: dict[int, Object] = {}
        """Failed pods that stay until their successor has taken over the count of their index's failures."""
        if "backoffLimitPerIndex" in self.spec:
            self._count_per_index()

    def _total(self, outcome: str) -> int:
        return int(self.job["status"].get(outcome, 0)) + len(self.uncounted.get(outcome, ()))

    def _count_per_index(self) -> None:
        failed = [pod for pod in self._tracked if jobs.has_failed(self.job, pod)]
        for pod in failed:
            action = jobs.failure_action(self.job, pod)[0]
            spent = action != "Ignore" and indexes.failures_before(pod) >= self.spec["backoffLimitPerIndex"]
            if (spent or action == "FailIndex") and indexes.of(pod) not in self.done:
                self.given_up.add(indexes.of(pod))
        settled = self.done | self.given_up | set(map(indexes.of, self.active))
        for pod in sorted(failed, key=indexes.attempts_before):
            if indexes.of(pod) not in settled:
                self.to_retry[indexes.of(pod)] = pod

    def is_in_range(self, pod: Object) -> bool:
        return not jobs.is_indexed(self.job) or 0 <= indexes.of(pod) < self.spec["completions"]

    def counts_as_failure(self, pod: Object) -> bool:
        return jobs.failure_action(self.job, pod)[0] != "Ignore"

    @property
    def wanted(self) -> int:
        """How many pods should be active."""
        if self.spec.get("suspend"):
            return 0
        if "completions" not in self.spec:
            return len(self.active) if self.succeeded else int(self.spec["parallelism"])
        return int(max(min(self.spec["completions"] - self.succeeded, self.spec["parallelism"]), 0))

    @property
    def deadline(self) -> float | None:
        started, seconds = self.job["status"].get("startTime"), self.spec.get("activeDeadlineSeconds")
        if seconds is None or not started or self.spec.get("suspend") or jobs.true_condition(self.job, "Suspended"):
            return None
        return times.parse_timestamp(started) + int(seconds)

    def verdict(self, now: float) -> Verdict | None:
        return next(self._verdicts(now), None)

    def _verdicts(self, now: float) -> Iterator[Verdict]:
        """In order of precedence."""
        if announced := jobs.true_condition(self.job, SUCCESS, FAILURE):
            yield Verdict(announced["type"], announced.get("reason", ""), announced.get("message", ""))
        for pod in self.newly_failed:
            action, why = jobs.failure_action(self.job, pod)
            if action == "FailJob":
                yield Verdict(FAILURE, "PodFailurePolicy", why)
        if self.failed > self.spec["backoffLimit"] or self._restarts() >= max(self.spec["backoffLimit"], 1):
            yield Verdict(FAILURE, "BackoffLimitExceeded", "Job has reached the specified backoff limit")
        if self.deadline is not None and self.deadline <= now:
            yield Verdict(FAILURE, "DeadlineExceeded", "Job was active longer than specified deadline")
        if len(self.given_up) > self.spec.get("maxFailedIndexes", len(self.given_up)):
            message = "Job has exceeded the specified maximal number of failed indexes"
            yield Verdict(FAILURE, "MaxFailedIndexesExceeded", message)
        if self.given_up and len(self.given_up) + len(self.done) >= self.spec["completions"]:
            yield Verdict(FAILURE, "FailedIndexes", "Job has failed indexes")
        for number, rule in enumerate(meta.dig(self.spec, "successPolicy", "rules") or ()):
            if self.done and self._meets(rule):
                yield Verdict(SUCCESS, "SuccessPolicy", f"Matched rules at index {number}")
        if self.succeeded >= self.spec.get("completions", 1) and not self.active:
            yield Verdict(SUCCESS, "CompletionsReached", "Reached expected number of succeeded pods")

    def _restarts(self) -> int:
        if self.spec["template"]["spec"].get("restartPolicy") != "OnFailure":
            return 0
        running = (pod for pod in self.members if not pods.is_finished(pod))
        return sum(each.get("restartCount", 0) for pod in running for each in jobs.container_statuses(pod))

    def _meets(self, rule: Object) -> bool:
        if "succeededIndexes" not in rule:
            return len(self.done) >= int(rule["succeededCount"])
        required = indexes.from_text(rule["succeededIndexes"], self.spec["completions"])
        return bool(required) and len(required & self.done) >= int(rule.get("succeededCount") or len(required))

    def streak(self, before: tuple[int, float]) -> tuple[int, float]:
        """How many pods have failed since the last success, and when the last of them did."""
        count, last = before
        failures = list(map(jobs.finished_at, self.newly_failed))
        if self.newly_succeeded:
            success = max(map(jobs.finished_at, self.newly_succeeded))
            count, failures = 0, [moment for moment in failures if moment > success]
        return count + len(failures), max(failures, default=last)
