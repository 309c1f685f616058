from typing import Any

from fakecp.api import meta, times
from fakecp.api.meta import Object
from fakecp.kinds.apps.workload import template_cells
from fakecp.kinds.batch import job
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import Strategy, age

_SPEC = {"concurrencyPolicy": "Allow", "suspend": False, "successfulJobsHistoryLimit": 3, "failedJobsHistoryLimit": 1}


class CronJobStrategy(Strategy):
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        defaults.fill(obj["spec"], _SPEC)
        job.default_nested(obj["spec"]["jobTemplate"]["spec"])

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
            *template_cells(spec["jobTemplate"]["spec"]),
        ]


STRATEGY = CronJobStrategy()
