from collections.abc import Iterator
from typing import Any

from fakecp.api import conditions, field, labels, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.apps import workload
from fakecp.kinds.batch import job_spec, job_status
from fakecp.kinds.core import pod_rules
from fakecp.kinds.pod_spec import defaults
from fakecp.kinds.strategy import age, text_at
from fakecp.schema import equality
from fakecp.sdk.protocols import Propagation

CONTROLLER_UID = "batch.kubernetes.io/controller-uid"
_FROZEN = ("completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy")


class JobStrategy(workload.TemplateStrategy):
    subresources = {"status": job_status.JobStatusRules()}
    default_propagation = Propagation.ORPHAN
    selectable_fields = {"status.successful": text_at("status", "succeeded", absent="0")}
    unknown_selector_field = "field label {quoted} not supported for Job"

    def default(self, obj: Object) -> None:
        super().default(obj)
        spec = obj["spec"]
        default_patterns(spec)
        if "completions" not in spec and "parallelism" not in spec:
            spec["completions"] = 1
        defaults.fill(spec, {"parallelism": 1, "completionMode": "NonIndexed", "suspend": False})
        spec.setdefault("manualSelector", False)
        spec.setdefault("backoffLimit", checks.MAX_INT32 if "backoffLimitPerIndex" in spec else 6)
        spec.setdefault("podReplacementPolicy", "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed")
        if meta.labels(spec["template"]):
            # One dict for both, as upstream has it: the labels that a create generates then land on the Job too.
            obj["metadata"].setdefault("labels", meta.labels(spec["template"]))

    def prepare_create(self, obj: Object) -> None:
        super().prepare_create(obj)
        spec = obj["spec"]
        if not spec["manualSelector"]:
            defaults.fill(spec["template"]["metadata"].setdefault("labels", {}), _identity(obj))
            spec.setdefault("selector", {}).setdefault("matchLabels", {}).setdefault(CONTROLLER_UID, meta.uid(obj))
            obj["metadata"].setdefault("labels", meta.labels(spec["template"]))

    def validate(self, obj: Object) -> Errors:
        # Upstream gives a Job without labels those of its template only after this.
        inherited = meta.labels(obj) == _identity(obj)
        yield from super().validate(meta.with_metadata(obj, labels=None) if inherited else obj)
        spec = obj["spec"]
        if not spec["manualSelector"] and "selector" in spec:
            yield from _validate_generated(obj)
        yield from _validate_spec(spec)
        last_host = f"{meta.name(obj)}-{spec.get('completions', 0) - 1}"
        if job_spec.is_indexed(spec) and spec.get("completions", 0) > 0 and names.dns_label(last_host):
            detail = f"will not able to create pod with invalid DNS label: {last_host}"
            yield field.invalid("metadata.name", meta.name(obj), detail)

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from self.validate(new)
        yield from metadata.validate_update(new, old)
        spec, before = new["spec"], old["spec"]
        yield from _validate_spec(spec)
        completions = spec.get("completions")
        if not job_spec.is_indexed(spec):
            yield from field.immutable("spec.completions", completions, before.get("completions"))
        elif completions not in (None, before.get("completions"), spec["parallelism"]):
            yield field.invalid("spec.completions", completions, "can only be modified in tandem with spec.parallelism")
        yield from workload.validate_same_selector(new, old)
        if not equality.same("core.v1.PodTemplateSpec", spec["template"], _allowed_template(spec["template"], old)):
            shown = go_values.internal("core.v1.PodTemplateSpec", spec["template"])
            yield field.invalid("spec.template", shown, field.IMMUTABLE)
        for name in (name for name in _FROZEN if spec.get(name) != before.get(name)):
            shown = go_values.internal("batch.v1.JobSpec", spec)[name[0].upper() + name[1:]]
            yield field.invalid(f"spec.{name}", shown, field.IMMUTABLE)

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        yield from job_spec.warnings("spec", obj["spec"])
        yield from super().spec_warnings(obj)

    def cells(self, obj: Object, now: float) -> list[Any]:
        spec, status = obj["spec"], obj["status"]
        completions = f"{status.get('succeeded', 0)}/{spec.get('completions', 1)}"
        if "completions" not in spec and spec["parallelism"] > 1:
            completions += f" of {spec['parallelism']}"
        end = times.parse_timestamp(status["completionTime"]) if "completionTime" in status else now
        duration = times.age(status["startTime"], end) if "startTime" in status else ""
        return [meta.name(obj), _state(obj), completions, duration, age(obj, now), *workload.template_cells(spec)]


def default_patterns(spec: Object) -> None:
    """The only default of a Job that a CronJob's template gets too."""
    for rule in meta.dig(spec, "podFailurePolicy", "rules") or ():
        for pattern in rule.get("onPodConditions", ()):
            pattern["status"] = pattern["status"] or "True"


def _identity(job: Object) -> dict[str, str]:
    plain = {"controller-uid": meta.uid(job), "job-name": meta.name(job)}
    return plain | {f"batch.kubernetes.io/{key}": value for key, value in plain.items()}


def _validate_generated(job: Object) -> Errors:
    path, found, selector = (
        "spec.template.metadata.labels",
        meta.labels(job["spec"]["template"]),
        job["spec"]["selector"],
    )
    for key, value in _identity(job).items():
        if key not in found:
            yield field.required(f"{path}[{key}]", f"must be '{value}'")
        elif found[key] != value:
            yield field.invalid(f"{path}[{key}]", dict(sorted(found.items())), f"must be '{value}'")
    if workload.is_well_formed(selector) and not labels.from_object(selector).matches(_identity(job)):
        yield field.invalid("spec.selector", go_values.selector(selector), "`selector` not auto-generated")


def _validate_spec(spec: Object) -> Errors:
    yield from job_spec.validate("spec", spec)
    if "selector" not in spec:
        yield field.required("spec.selector")
    yield from metadata.validate_selector("spec.selector", spec.get("selector"))
    if workload.is_well_formed(spec.get("selector")):
        yield from workload.validate_selected("spec.template", spec.get("selector"), spec["template"])


def _allowed_template(template: Object, old: Object) -> Object:
    """Until a suspended Job has first started, where its pods will go may still change."""
    allowed: Object = old["spec"]["template"]
    if old["spec"]["suspend"] and "startTime" not in old["status"]:
        allowed = {part: dict(content) for part, content in allowed.items()}
        meta.carry_over(template["metadata"], allowed["metadata"], "labels", "annotations")
        meta.carry_over(template["spec"], allowed["spec"], "nodeSelector", "tolerations", "schedulingGates")
        pod_rules.allow_node_affinity(allowed["spec"], template["spec"])
    return allowed


def _state(job: Object) -> str:
    ended = next((name for name in ("Complete", "Failed") if conditions.is_true(job, name)), None)
    if ended or meta.is_deleting(job):
        return ended or "Terminating"
    interim = ("Suspended", "FailureTarget", "SuccessCriteriaMet")
    return next((name for name in interim if conditions.is_true(job, name)), "Running")


STRATEGY = JobStrategy()
