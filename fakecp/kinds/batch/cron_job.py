import re
from collections.abc import Iterator
from typing import Any

from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import cron, times
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.apps import workload
from fakecp.kinds.batch import job, job_spec
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import StatusRules, age

MAX_NAME_LENGTH = 52
"""A Job's name is this and eleven more."""
_JOB = "spec.jobTemplate.spec"
_SPEC = {"concurrencyPolicy": "Allow", "suspend": False, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}


class CronJobStatusRules(StatusRules):
    def validate_update(self, new: Object, old: Object) -> Errors:
        """Upstream has none but those that hold for every kind."""
        return iter(())


class CronJobStrategy(workload.TemplateStrategy):
    subresources = {"status": CronJobStatusRules()}
    template_path = ("spec", "jobTemplate", "spec", "template")

    def default(self, obj: Object) -> None:
        super().default(obj)
        defaults.fill(obj["spec"], _SPEC)
        job.default_patterns(obj["spec"]["jobTemplate"]["spec"])

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        yield from _validate_spec(obj["spec"])
        if len(meta.name(obj).encode()) > MAX_NAME_LENGTH:
            yield field.invalid("metadata.name", meta.name(obj), f"must be no more than {MAX_NAME_LENGTH} characters")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from metadata.validate_update(new, old)
        yield from _validate_spec(new["spec"])

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        yield from job_spec.warnings(_JOB, obj["spec"]["jobTemplate"]["spec"])
        yield from super().spec_warnings(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        return [
            meta.name(obj),
            spec["schedule"],
            spec.get("timeZone", "<none>"),
            str(spec["suspend"]),
            len(status.get("active", ())),
            times.age(status["lastScheduleTime"], now) if "lastScheduleTime" in status else "<none>",
            age(obj, now),
            *workload.template_cells(spec["jobTemplate"]["spec"]),
        ]


def _validate_spec(spec: Object) -> Errors:
    yield from checks.required_syntax("spec", spec, "schedule", _schedule)
    yield from checks.non_negative("spec", spec, "startingDeadlineSeconds")
    yield from checks.syntax("spec", spec, "timeZone", _time_zone)
    yield from checks.one_of("spec", spec, "concurrencyPolicy", ("Allow", "Forbid", "Replace"))
    of_job = spec["jobTemplate"]["spec"]
    yield from job_spec.validate(_JOB, of_job)
    if "selector" in of_job:
        yield field.invalid(
            f"{_JOB}.selector", go_values.selector(of_job["selector"]), "`selector` will be auto-generated"
        )
    if of_job.get("manualSelector"):
        yield field.not_supported(f"{_JOB}.manualSelector", True, ("nil", "false"))
    yield from checks.non_negative("spec", spec, "successfulJobsHistoryLimit", "failedJobsHistoryLimit")


def _schedule(text: str) -> list[str]:
    problems = ["cannot use TZ or CRON_TZ in schedule, use timeZone field instead"] if "TZ" in text else []
    try:
        cron.parse(text)
    except ValueError as error:
        problems.insert(0, str(error))
    return problems


def _time_zone(name: str) -> list[str]:
    if not name:
        return ["timeZone must be nil or non-empty string"]
    if not all(re.fullmatch(r"(?!-|\.\.?$)[A-Za-z0-9._+-]{1,14}", part) for part in name.split("/")):
        return [f"unknown time zone {name}"]
    explicit = "timeZone must be an explicit time zone as defined in https://www.iana.org/time-zones"
    problems = [explicit] if name.lower() == "local" else []
    try:
        cron.zone(name)
    except ValueError as error:
        problems.append(str(error))
    return problems


STRATEGY = CronJobStrategy()
