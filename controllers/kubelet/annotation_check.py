"""Refuses a `fakecp.test/` annotation that would stage nothing, because a test would then pass for the wrong reason."""

from collections.abc import Iterator

from fakecp.api import field, meta
from fakecp.api.field import FieldError
from fakecp.api.meta import Object
from fakecp.api.resources import Resource
from fakecp.controllers.kubelet import config, machines, script
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

_WORKLOADS = ("deployments.apps", "replicasets.apps", "statefulsets.apps", "daemonsets.apps", "jobs.batch")
TEMPLATES = {
    **dict.fromkeys((*_WORKLOADS, "replicationcontrollers"), ("spec", "template")),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template"),
    "podtemplates": ("template",),
}
_MUTATING_WEBHOOKS = Resource(
    "admissionregistration.k8s.io", "v1", "mutatingwebhookconfigurations", "MutatingWebhookConfiguration", False
)


class ControlAnnotations(Plugin):
    rule = Rule({"*"}, {Operation.CREATE, Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        may_have_controls = "annotations" in request.object.get("metadata", ()) or request.resource.name in TEMPLATES
        if not may_have_controls or request.subresource not in ("", "status"):
            return
        if problems := list(self._problems(request.resource, request.object)):
            # What a data file or a dump brought along must not block every later write.
            known = list(self._problems(request.resource, request.old)) if request.old else []
            if new := [problem for problem in problems if problem not in known]:
                raise request.invalid(*new)

    def _problems(self, resource: Resource, obj: Object) -> Iterator[FieldError]:
        path = TEMPLATES.get(resource.name)
        template = (path and meta.dig(obj, *path)) or {}
        if own := _controls(obj):
            found = _own_problems(resource, obj)
            if path:
                misplaced = own.keys() - _controls(template).keys() - {meta.ABSENT_OWNERS} - {key for key, _ in found}
                found += [script.Problem(key, f"it belongs in {'.'.join(path)}.metadata") for key in sorted(misplaced)]
            yield from _as_errors("metadata", own, found)
        if path and (in_template := _controls(template)):
            # A StatefulSet's pods get a volume for each claim.
            claims = [{"name": meta.dig(each, "metadata", "name")} for each in _claim_templates(obj)]
            spec = template.get("spec", {})
            pod = template | {"spec": spec | {"volumes": [*spec.get("volumes", ()), *claims]}}
            read = script.of_pod(pod, may_gain_parts=bool(self.context.client.list(_MUTATING_WEBHOOKS)))
            yield from _as_errors(".".join((*path, "metadata")), in_template, read.problems)


def _own_problems(resource: Resource, obj: Object) -> list[script.Problem]:
    if resource.name == "pods":
        return script.of_pod(obj).problems
    if resource.name != "nodes":
        return script.of_other(obj).problems
    read, cpus = script.of_node(obj), machines.cpu_count(meta.dig(obj, "status", "capacity"))
    return read.problems + config.read(read.get("kubelet-config"), cpus)[1]


def _claim_templates(obj: Object) -> list[Object]:
    return meta.dig(obj, "spec", "volumeClaimTemplates") or []


def _controls(obj: Object) -> dict[str, str]:
    annotations = meta.dig(obj, "metadata", "annotations") or {}
    return {key: text for key, text in annotations.items() if key.startswith(script.PREFIX)}


def _as_errors(path: str, texts: dict[str, str], problems: list[script.Problem]) -> Iterator[FieldError]:
    for key, why in problems:
        yield field.invalid(f"{path}.annotations[{key}]", texts[key][:100], why)
