"""What the kinds with a pod template share."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from fakecp.api import field, labels, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.pod_spec import defaults, disabled, validation, warnings
from fakecp.kinds.strategy import StatusRules, Strategy

NOT_IN_TEMPLATE = "`selector` does not match template `labels`"


class TemplateStrategy(Strategy):
    generation_follows: ClassVar[tuple[str, ...]] = ("spec",)
    template_path: ClassVar[tuple[str, ...]] = ("spec", "template")
    name_reaches_pods: ClassVar[bool] = True

    def default(self, obj: Object) -> None:
        if template := meta.dig(obj, *self.template_path):
            defaults.default_spec(template["spec"])

    def prepare_create(self, obj: Object) -> None:
        self.drop_disabled(obj)

    def prepare_update(self, new: Object, old: Object) -> None:
        self.drop_disabled(new)

    def create_warnings(self, obj: Object) -> Iterator[str]:
        if self.name_reaches_pods:
            yield from warnings.for_name(obj)
        yield from self.spec_warnings(obj)

    def update_warnings(self, new: Object, old: Object) -> Iterator[str]:
        if new["metadata"].get("generation") != old["metadata"].get("generation"):
            yield from self.spec_warnings(new)

    def spec_warnings(self, obj: Object) -> Iterator[str]:
        return warnings.for_pod(".".join((*self.template_path, "")), meta.dig(obj, *self.template_path))

    def drop_disabled(self, obj: Object) -> None:
        """Remove the fields whose feature gates are off by default."""
        if template := meta.dig(obj, *self.template_path):
            disabled.drop_from_spec(template["spec"])


class CountRules(StatusRules):
    """A status of counts, some of which are parts of others."""

    def __init__(self, counts: str, parts: Sequence[tuple[str, str, str]] = ()) -> None:
        self._counts, self._parts = counts.split(), parts

    def prepare_update(self, new: Object, old: Object) -> None:
        super().prepare_update(new, old)
        disabled.drop(new["status"], "terminatingReplicas", "DeploymentReplicaSetTerminatingReplicas")

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        status = new["status"]
        yield from checks.non_negative("status", status, *self._counts)
        for part, whole, called in self._parts:
            if status.get(part, 0) > status.get(whole, 0):
                yield field.invalid(f"status.{part}", status.get(part, 0), f"cannot be greater than {called}")
        if (before := old["status"].get("collisionCount")) is not None and status.get("collisionCount", -1) < before:
            yield field.invalid("status.collisionCount", status.get("collisionCount", 0), "cannot be decremented")


def parts_of_replicas(*parts: str, ready: str = "readyReplicas") -> list[tuple[str, str, str]]:
    within = [(part, "replicas", "status.replicas") for part in (*parts, "availableReplicas")]
    return [*within, ("availableReplicas", "readyReplicas", ready)]


def is_well_formed(selector: Object | None) -> bool:
    return not any(metadata.validate_selector("", selector))


def validate_selector(spec: Object, kind: str) -> Errors:
    if spec["selector"] is None:
        yield field.required("spec.selector")
    elif not spec["selector"]:
        yield field.invalid("spec.selector", {}, f"empty selector is invalid for {kind}")
    yield from metadata.validate_selector("spec.selector", spec["selector"])


def validate_selected(path: str, selector: Object | None, template: Object) -> Errors:
    if not labels.from_object(selector).matches(meta.labels(template)):
        yield field.invalid(
            f"{path}.metadata.labels", go_values.in_order(template["metadata"].get("labels")), NOT_IN_TEMPLATE
        )


def validate_lasting(spec: Object, kind: str) -> Errors:
    """The pods of these kinds never end by themselves."""
    yield from checks.one_of("spec.template.spec", spec, "restartPolicy", ("Always",))
    if "activeDeadlineSeconds" in spec:
        detail = f"activeDeadlineSeconds in {kind} is not Supported"
        yield field.forbidden("spec.template.spec.activeDeadlineSeconds", detail)


def validate_replicated_template(spec: Object) -> Errors:
    """For a Deployment and a ReplicaSet."""
    yield from validate_selector(spec, "deployment")
    if not is_well_formed(spec["selector"]):
        yield field.invalid("spec.selector", go_values.selector(spec["selector"]), "invalid label selector")
        return
    yield from validate_selected("spec.template", spec["selector"], spec["template"])
    yield from validation.validate_template("spec.template", spec["template"])
    yield from validate_lasting(spec["template"]["spec"], "ReplicaSet")


def validate_same_selector(new: Object, old: Object) -> Errors:
    if new["spec"].get("selector") != old["spec"].get("selector"):
        yield field.invalid("spec.selector", go_values.selector(new["spec"].get("selector")), field.IMMUTABLE)


def container_cells(template: Object | None) -> list[str]:
    containers = meta.dig(template, "spec", "containers") or ()
    return [",".join(container.get(key, "") for container in containers) for key in ("name", "image")]


def template_cells(spec: Object) -> list[str]:
    return [*container_cells(spec["template"]), labels.to_text(spec.get("selector")) or "<none>"]


def labels_cell(pairs: Object | None) -> str:
    return labels.to_text({"matchLabels": pairs}) or "<none>"
