from collections.abc import Iterator

from fakecp.admission.kubernetes.pod_security import policy
from fakecp.admission.kubernetes.pod_security.policy import Standard
from fakecp.admission.kubernetes.pod_security.subject import Violation
from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, PODS
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin

TEMPLATES = {
    "podtemplates": ("template",),
    "cronjobs.batch": ("spec", "jobTemplate", "spec", "template"),
    **dict.fromkeys(("replicationcontrollers", "jobs.batch"), ("spec", "template")),
    **{f"{kind}s.apps": ("spec", "template") for kind in ("replicaset", "deployment", "statefulset", "daemonset")},
}
MAX_PODS_CHECKED = 3000


class PodSecurity(Plugin):
    """Refuse pods that break the standard of their namespace, and warn of templates that would."""

    rule = Rule({"namespaces", "pods", "pods/ephemeralcontainers", *TEMPLATES}, {Operation.CREATE, Operation.UPDATE})

    def validate(self, request: AdmissionRequest) -> None:
        if request.resource.name == "namespaces":
            self._check_labels(request)
            return
        namespace = self.context.client.find(NAMESPACES, ObjectKey("", request.namespace))
        notes, defaults = request.audit_annotations, self.default_levels()
        labels = meta.labels(namespace) if namespace else {}
        if not defaults and not any(key.startswith(policy.LABEL_PREFIX) for key in labels):
            if request.resource.name == "pods":
                notes[f"{policy.LABEL_PREFIX}enforce-policy"] = "privileged:latest"
            return
        pod = meta.dig(request.object, *TEMPLATES.get(request.resource.name, ()))
        is_pod = request.resource.name == "pods"
        if pod is None or (is_pod and request.old and _images(pod) == _images(request.old)):
            return
        asked = policy.read(labels, defaults)
        if not is_pod and (asked.audit.strictness or asked.warn.strictness):
            pod = self.expected_pod(request, pod)
        if is_pod:
            notes[f"{policy.LABEL_PREFIX}enforce-policy"] = str(asked.enforce).strip('"')
        if audited := self._complaint(asked.audit, pod):
            notes[f"{policy.LABEL_PREFIX}audit-violations"] = f"would violate {audited}"
        if is_pod and (complaint := self._complaint(asked.enforce, pod)):
            raise request.forbidden(f"violates {complaint}")
        if audited and not request.dry_run:
            self.context.journal.record("PodSecurity", "audited", request.object, f"It would violate {audited}.")
        if complaint := self._complaint(asked.warn, pod):
            request.warnings.append(f"would violate {complaint}")

    def default_levels(self) -> dict[str, str]:
        """By mode, for a namespace without that label. This and the next two are for a distribution to override."""
        return {}

    def expected_pod(self, request: AdmissionRequest, template: Object) -> Object:
        return template

    def violations(self, standard: Standard, pod: Object) -> list[Violation]:
        return standard.violations(pod, self.context.release)

    def _complaint(self, standard: Standard, pod: Object) -> str:
        listed = ", ".join(f"{reason} ({detail})" for reason, detail in self.violations(standard, pod))
        return listed and f"PodSecurity {standard}: {listed}"

    def _check_labels(self, request: AdmissionRequest) -> None:
        new = policy.read(meta.labels(request.object), self.default_levels())
        old = policy.read(meta.labels(request.old) if request.old else {}, self.default_levels())
        if new.problems and new.problems != old.problems:
            raise request.invalid(*new.problems)
        relaxed = new.enforce.version == old.enforce.version and new.enforce.strictness <= old.enforce.strictness
        if request.old and not relaxed:
            request.warnings += self._existing_violations(request.name, new.enforce)

    def _existing_violations(self, namespace: str, standard: Standard) -> Iterator[str]:
        existing = self.context.client.list(PODS, namespace)
        if standard.strictness and len(existing) > MAX_PODS_CHECKED:
            checked = f"the first {MAX_PODS_CHECKED} of {len(existing)} existing pods"
            yield f"new PodSecurity enforce level only checked against {checked}"
        alike: dict[str, list[str]] = {}
        for pod in existing[:MAX_PODS_CHECKED]:
            if violations := self.violations(standard, pod):
                alike.setdefault(", ".join(reason for reason, _ in violations), []).append(meta.name(pod))
        if alike:
            yield f"existing pods in namespace {quote(namespace)} violate the new PodSecurity enforce level {standard}"
        yield from sorted(f"{first}{_and_others(len(rest))}: {reasons}" for reasons, (first, *rest) in alike.items())


def _and_others(count: int) -> str:
    return f" (and {count} other pod{'s' if count > 1 else ''})" if count else ""


def _images(pod: Object) -> list[str]:
    """An update that changes none of them is not judged again."""
    groups = ("initContainers", "containers", "ephemeralContainers")
    return [container.get("image", "") for group in groups for container in pod["spec"].get(group) or ()]
