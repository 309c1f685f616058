"""What the kinds with a selector and a pod template share."""

from fakecp.api import field, labels
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.kinds.pod_spec import defaults, validation
from fakecp.kinds.strategy import Strategy


class ReplicatedStrategy(Strategy):
    generation_follows = ("spec",)

    def default(self, obj: Object) -> None:
        obj["spec"].setdefault("replicas", 1)
        defaults.default_spec(obj["spec"]["template"]["spec"])

    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        spec = obj["spec"]
        yield from field.non_negative("spec.replicas", spec["replicas"])
        if spec["selector"] is None:
            yield field.required("spec.selector")
        yield from metadata.validate_selector("spec.selector", spec["selector"])
        template_labels = spec["template"]["metadata"].get("labels")
        if not labels.from_object(spec["selector"]).matches(template_labels or {}):
            detail = "`selector` does not match template `labels`"
            yield field.invalid("spec.template.metadata.labels", template_labels, detail)
        yield from validation.validate_template("spec.template", spec["template"])

    def validate_update(self, new: Object, old: Object) -> Errors:
        yield from super().validate_update(new, old)
        yield from field.immutable("spec.selector", new["spec"]["selector"], old["spec"]["selector"])


def template_cells(spec: Object) -> list[str]:
    containers = spec["template"]["spec"]["containers"]
    names, images = (",".join(container.get(key, "") for container in containers) for key in ("name", "image"))
    return [names, images, labels.to_text(spec.get("selector")) or "<none>"]
