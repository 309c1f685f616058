import orjson

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy
from fakecp.schema import builtin


class SelfSubjectAccessReviewStrategy(Strategy):
    def validate(self, obj: Object) -> Errors:
        spec = obj["spec"]
        attributes, url = spec.get("resourceAttributes"), spec.get("nonResourceAttributes")
        if attributes is not None and url is not None:
            shown = {"Path": url.get("path", ""), "Verb": url.get("verb", "")}
            why = "cannot be specified in combination with resourceAttributes"
            yield field.invalid("spec.nonResourceAttributes", shown, why)
        if attributes is None and url is None:
            why = "exactly one of nonResourceAttributes or resourceAttributes must be specified"
            yield field.invalid("spec.resourceAttributes", None, why)
        yield from self.validate_subject(spec)
        for name in ("fieldSelector", "labelSelector"):
            if (selector := meta.dig(attributes, name)) is not None:
                yield from _validate_selector(f"spec.resourceAttributes.{name}", selector)
        given = meta.with_metadata(obj, managedFields=None)["metadata"]
        if given.keys() - {"namespace"}:
            why = "must be empty except for namespace" if "namespace" in given else "must be empty"
            yield field.invalid("metadata", _as_printed(obj["metadata"]), why)

    def validate_subject(self, spec: Object) -> Errors:
        yield from ()


def _as_printed(metadata: Object) -> Object:
    owners = [
        entry | {"fieldsV1": orjson.loads(orjson.dumps(entry["fieldsV1"], option=orjson.OPT_SORT_KEYS))}
        for entry in metadata.get("managedFields", ())
    ]
    given = metadata | {"managedFields": owners}
    return {name: given[name] for name in builtin.struct(f"{builtin.META}.ObjectMeta").fields if given.get(name)}


def _validate_selector(path: str, selector: Object) -> Errors:
    raw, requirements = selector.get("rawSelector"), selector.get("requirements", ())
    if raw and requirements:
        yield field.invalid(f"{path}.rawSelector", raw, "may not specified at the same time as requirements")
    if not raw and not requirements:
        yield field.required(
            f"{path}.requirements", f"when {path} is specified, requirements or rawSelector is required"
        )
    for index, requirement in enumerate(requirements):
        at, key, values = f"{path}.requirements[{index}]", requirement["key"], requirement.get("values", ())
        on_fields = path.endswith("fieldSelector")
        if on_fields and not key:
            yield field.required(f"{at}.key", "must be specified")
        if requirement["operator"] in ("In", "NotIn") and not values:
            yield field.required(f"{at}.values", "must be specified when `operator` is 'In' or 'NotIn'")
        if requirement["operator"] in ("Exists", "DoesNotExist") and values:
            yield field.forbidden(f"{at}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        if not on_fields:
            yield from field.each_invalid(f"{at}.key", key, names.qualified_name(key))
            for position, value in enumerate(values):
                yield from field.each_invalid(f"{at}.values[{position}]", value, names.label_value(value))


STRATEGY = SelfSubjectAccessReviewStrategy()
