from typing import Any

from fakecp.api import conditions, meta, times
from fakecp.api.meta import Object
from fakecp.api.protocols import Propagation
from fakecp.kinds.apps.workload import template_cells
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import Strategy, age, text_at

MAX_INT32 = 2**31 - 1


class JobStrategy(Strategy):
    generation_follows = ("spec",)
    default_propagation = Propagation.ORPHAN
    selectable_fields = {"status.successful": text_at("status", "succeeded", absent="0")}

    def default(self, obj: Object) -> None:
        spec = obj["spec"]
        default_nested(spec)
        if "completions" not in spec and "parallelism" not in spec:
            spec["completions"] = 1
        defaults.fill(spec, {"parallelism": 1, "completionMode": "NonIndexed", "suspend": False})
        spec.setdefault("manualSelector", False)
        spec.setdefault("backoffLimit", MAX_INT32 if "backoffLimitPerIndex" in spec else 6)
        spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
        if not meta.labels(obj):
            meta.put(obj["metadata"], "labels", dict(meta.labels(spec["template"])))

    def prepare_create(self, obj: Object) -> None:
        spec = obj["spec"]
        if spec["manualSelector"]:
            return
        identity = {"job-name": meta.name(obj), "controller-uid": meta.uid(obj)}
        labels = spec["template"]["metadata"].setdefault("labels", {})
        defaults.fill(labels, identity | {f"batch.kubernetes.io/{key}": value for key, value in identity.items()})
        selected = spec.setdefault("selector", {}).setdefault("matchLabels", {})
        selected.setdefault("batch.kubernetes.io/controller-uid", meta.uid(obj))
        if not meta.labels(obj):
            obj["metadata"]["labels"] = dict(labels)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        completions = f"{status.get('succeeded', 0)}/{spec.get('completions', 1)}"
        if "completions" not in spec and spec["parallelism"] > 1:
            completions += f" of {spec['parallelism']}"
        end = times.parse_timestamp(status["completionTime"]) if "completionTime" in status else now
        duration = times.age(status["startTime"], end) if "startTime" in status else ""
        return [meta.name(obj), _state(obj), completions, duration, age(obj, now), *template_cells(spec)]


def default_nested(spec: Object) -> None:
    """The defaults that a CronJob's template gets too."""
    defaults.default_spec(spec["template"]["spec"])
    for rule in meta.dig(spec, "podFailurePolicy", "rules") or ():
        for pattern in rule.get("onPodConditions", ()):
            pattern["status"] = pattern["status"] or "True"


def _state(job: Object) -> str:
    ended = next((name for name in ("Complete", "Failed") if conditions.is_true(job, name)), None)
    if ended or meta.is_deleting(job):
        return ended or "Terminating"
    interim = ("Suspended", "FailureTarget", "SuccessCriteriaMet")
    return next((name for name in interim if conditions.is_true(job, name)), "Running")


STRATEGY = JobStrategy()
