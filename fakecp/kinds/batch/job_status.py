"""The `status` subresource of a Job. Most rules apply only when what they are about changes."""

from fakecp.api import conditions, field
from fakecp.api.field import Errors, FieldError
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values
from fakecp.kinds.batch import indexes, job_spec
from fakecp.kinds.strategy import StatusRules

_MET = "SuccessCriteriaMet"


class JobStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        change = _Change(new, old)
        yield from change.validate_counts()
        yield from change.validate_ending()
        yield from change.validate_indexes()
        yield from change.validate_leftovers()
        yield from change.validate_no_way_back()


def _true_conditions(job: Object) -> set[str]:
    found = {condition["type"] for condition in conditions.of(job) if condition["status"] == "True"}
    return found | {"finished"} if found & {"Complete", "Failed"} else found


def _about_conditions(detail: str) -> FieldError:
    return field.invalid("status.conditions", field.NO_VALUE, detail)


class _Change:
    def __init__(self, new: Object, old: Object) -> None:
        self.spec, self.status, self.before = new["spec"], new["status"], old["status"]
        self.holds, self.held = _true_conditions(new), _true_conditions(old)

    def touches(self, *names: str) -> bool:
        """Any of these fields or conditions."""
        flipped = self.holds ^ self.held
        return any(name in flipped or self.status.get(name) != self.before.get(name) for name in names)

    def invalid(self, name: str, detail: str) -> FieldError:
        return field.invalid(f"status.{name}", self.status.get(name, 0), detail)

    def validate_counts(self) -> Errors:
        yield from checks.non_negative("status", self.status, "active", "succeeded", "failed", "ready", "terminating")
        seen: set[str] = set()
        for outcome in ("succeeded", "failed"):
            uncounted = self.status.get("uncountedTerminatedPods", {})
            for at, uid in checks.each("status.uncountedTerminatedPods", uncounted, outcome):
                yield from checks.repeated(at, uid, seen) if uid else [field.invalid(at, "", "must not be empty")]

    def validate_ending(self) -> Errors:
        complete, start, end = "Complete" in self.holds, *map(self.status.get, ("startTime", "completionTime"))
        for other in ("Failed", "FailureTarget"):
            if complete and other in self.holds and self.touches("Complete", other):
                yield _about_conditions(f"cannot set Complete=True and {other}=true conditions")
        if self.touches("Complete", "completionTime") and bool(end) != complete:
            missing = field.required("status.completionTime", "completionTime is required for Complete jobs")
            detail = "cannot set completionTime when there is no Complete=True condition"
            yield missing if complete else self.invalid("completionTime", detail)
        if start and end and end < start and self.touches("startTime", "completionTime"):
            yield self.invalid("completionTime", "must be equal to or after `startTime`")
        for final, interim, cause in (("Failed", "FailureTarget", "failedIndexes"), ("Complete", _MET, _MET)):
            if final in self.holds and interim not in self.holds and self.touches(final, cause):
                yield _about_conditions(f"cannot set {final}=True condition without the {interim}=true condition")
        if "finished" not in self.holds:
            return
        if self.status.get("active", 0) > 0 and self.touches("finished", "active"):
            yield self.invalid("active", "active>0 is invalid for finished job")
        never_ran = self.spec["suspend"] and self.spec.get("completions") == 0
        if not start and not never_ran and self.touches("finished", "startTime"):
            yield field.required("status.startTime", "startTime is required for finished job")
        if self.status.get("uncountedTerminatedPods") and self.touches("finished", "uncountedTerminatedPods"):
            shown = go_values.internal("batch.v1.UncountedTerminatedPods", self.status["uncountedTerminatedPods"])
            yield field.invalid("status.uncountedTerminatedPods", shown, "must be empty for finished job")

    def validate_indexes(self) -> Errors:
        completions, per_index = self.spec.get("completions"), "backoffLimitPerIndex" in self.spec
        done, failed = self.status.get("completedIndexes", ""), self.status.get("failedIndexes")
        for name in ("completedIndexes", "failedIndexes") if per_index else ("completedIndexes",):
            try:
                if completions is not None and self.touches(name):
                    indexes.count(self.status.get(name, ""), completions)
            except ValueError as error:
                yield self.invalid(name, f"error parsing {name}: {error}")
        if done and not job_spec.is_indexed(self.spec) and self.touches("completedIndexes"):
            detail = "cannot set non-empty completedIndexes when non-indexed completion mode"
            yield self.invalid("completedIndexes", detail)
        if failed is not None and not per_index and self.touches("failedIndexes"):
            yield self.invalid("failedIndexes", "cannot set non-null failedIndexes when backoffLimitPerIndex is null")
        if completions is not None and failed and self.touches("completedIndexes", "failedIndexes"):
            index = indexes.first_overlap(done, failed, completions)
            if index is not None:
                yield self.invalid("failedIndexes", f"failedIndexes and completedIndexes overlap at index: {index}")

    def validate_leftovers(self) -> Errors:
        status = self.status
        if "finished" in self.holds and status.get("terminating", 0) > 0 and self.touches("finished", "terminating"):
            yield self.invalid("terminating", "terminating>0 is invalid for finished job")
        if "ready" in status and status["ready"] > status.get("active", 0) and self.touches("ready", "active"):
            yield self.invalid("ready", "cannot set more ready pods than active")
        for other in ("Failed", "FailureTarget"):
            if {_MET, other} <= self.holds:
                yield _about_conditions(f"cannot set {_MET}=True and {other}=true conditions")
        if "successPolicy" in self.spec and "Complete" in self.holds and _MET not in self.holds:
            yield _about_conditions(f"cannot set Complete=True for Job with SuccessPolicy unless {_MET}=True")

    def validate_no_way_back(self) -> Errors:
        lost = self.held - self.holds
        for ending in (ending for ending in ("Failed", "Complete", "FailureTarget") if ending in lost):
            yield _about_conditions(f"cannot disable the terminal {ending}=True condition")
        elastic = job_spec.is_indexed(self.spec) and self.spec.get("completions") == self.spec["parallelism"]
        for name in ("failed",) if elastic else ("failed", "succeeded"):
            if self.status.get(name, 0) < self.before.get(name, 0):
                yield self.invalid(name, f"cannot decrease the {name} counter")
        if "completionTime" in self.status and "completionTime" in self.before and self.touches("completionTime"):
            yield self.invalid("completionTime", field.IMMUTABLE)
        resuming = "Suspended" in lost and conditions.find(self.status.get("conditions", []), "Suspended")
        if "startTime" in self.before and self.touches("startTime") and not self.spec["suspend"] and not resuming:
            yield field.required("status.startTime", "startTime cannot be removed for unsuspended job")
        if _MET in lost:
            yield _about_conditions(f"cannot disable the {_MET}=True condition")
        if "Complete" in self.held and _MET in self.holds - self.held:
            yield _about_conditions(f"cannot set {_MET}=True for Job already has Complete=true conditions")
