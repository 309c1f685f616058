"""Validation of metadata, labels and label selectors."""

from collections.abc import Mapping

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object, OwnerReference

MAX_ANNOTATION_BYTES = 256 * 1024
MAX_MANAGER_BYTES = 128
STANDARD_FINALIZERS = ("kubernetes", "orphan", "foregroundDeletion")
_NOT_IN_CLAIM_TEMPLATES = """name generateName namespace selfLink uID resourceVersion generation creationTimestamp
    deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields"""
_ANY_FINALIZER = (
    "coordination.k8s.io",
    "node.k8s.io",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
)
"""The built-in groups whose rules are not those of the core group."""


def validate(obj: Object, name_rule: names.Rule) -> Errors:
    """For a built-in kind."""
    yield from validate_common(obj, name_rule)
    yield from _validate_finalizer_names(obj)


def validate_update(new: Object, old: Object) -> Errors:
    """For a built-in kind."""
    yield from validate_common_update(new, old)
    yield from _validate_finalizer_names(new)


def _validate_finalizer_names(obj: Object) -> Errors:
    for index, name in enumerate(meta.finalizers(obj)):
        if obj["apiVersion"].partition("/")[0] not in _ANY_FINALIZER:
            yield from validate_standard_finalizer(f"metadata.finalizers[{index}]", name)


def validate_standard_finalizer(path: str, name: str) -> Errors:
    if "/" not in name and name not in STANDARD_FINALIZERS:
        yield field.invalid(path, name, "name is neither a standard finalizer name nor is it fully qualified")


def validate_common(obj: Object, name_rule: names.Rule) -> Errors:
    """For an object of any kind."""
    metadata = obj["metadata"]
    # Every write passes here, so no check is entered that has nothing to look at.
    if prefix := metadata.get("generateName"):
        # A prefix may end in a dash, since letters will follow.
        checked = prefix[:-2] + "a" if len(prefix) > 1 and prefix.endswith("-") else prefix
        yield from field.each_invalid("metadata.generateName", prefix, name_rule(checked))
    if not (name := metadata.get("name")):
        yield field.required("metadata.name", "name or generateName is required")
    elif problems := name_rule(name):
        yield from field.each_invalid("metadata.name", name, problems)
    if (namespace := metadata.get("namespace")) and (problems := names.dns_label(namespace)):
        yield from field.each_invalid("metadata.namespace", namespace, problems)
    if generation := metadata.get("generation"):
        yield from field.non_negative("metadata.generation", generation)
    yield from _validate_mutable(obj)
    if finalizers := metadata.get("finalizers"):
        yield from validate_finalizers("metadata.finalizers", finalizers)


def validate_common_update(new: Object, old: Object) -> Errors:
    if meta.is_deleting(old) and (added := sorted(set(meta.finalizers(new)) - set(meta.finalizers(old)))):
        found = f"found new finalizers []string{{{', '.join(map(field.quote, added))}}}"
        yield field.forbidden(
            "metadata.finalizers", f"no new finalizers can be added if the object is being deleted, {found}"
        )
    for name in ("name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"):
        if (value := new["metadata"].get(name)) != old["metadata"].get(name):
            yield field.invalid(f"metadata.{name}", value, field.IMMUTABLE)
    yield from _validate_mutable(new)


def _validate_mutable(obj: Object) -> Errors:
    metadata = obj["metadata"]
    if labels := metadata.get("labels"):
        yield from validate_labels("metadata.labels", labels)
    if annotations := metadata.get("annotations"):
        yield from validate_annotations("metadata.annotations", annotations)
    if owners := metadata.get("ownerReferences"):
        yield from _validate_owners("metadata.ownerReferences", owners)
    for index, entry in enumerate(metadata.get("managedFields", ())):
        if len((manager := entry.get("manager", "")).encode()) > MAX_MANAGER_BYTES or not manager.isprintable():
            yield from validate_manager(f"metadata.managedFields[{index}].manager", manager)


def validate_manager(path: str, manager: str) -> Errors:
    if len(manager.encode()) > MAX_MANAGER_BYTES:
        yield field.too_long(path, MAX_MANAGER_BYTES)
    for at, character in enumerate("" if manager.isprintable() else manager[:MAX_MANAGER_BYTES]):
        if not character.isprintable():
            position = len(manager[:at].encode())
            yield field.invalid(path, manager, f"invalid character U+{ord(character):04X} (at position {position})")


def validate_claim_template(path: str, template: Object) -> Errors:
    yield from validate_annotations(f"{path}.annotations", meta.annotations(template))
    yield from validate_labels(f"{path}.labels", meta.labels(template))
    for name in _NOT_IN_CLAIM_TEMPLATES.split():
        if template["metadata"].get("uid" if name == "uID" else name) is not None:
            yield field.forbidden(f"{path}.{name}", "cannot be set")


def validate_labels(path: str, labels: Mapping[str, str] | None) -> Errors:
    for key, value in (labels or {}).items():
        if problems := names.qualified_name(key):
            yield from field.each_invalid(path, key, problems)
        if problems := names.label_value(value):
            yield from field.each_invalid(path, value, problems)


def validate_annotations(path: str, annotations: Mapping[str, str] | None) -> Errors:
    size = 0
    for key, value in (annotations or {}).items():
        yield from field.each_invalid(path, key, names.qualified_name(key.lower()))
        size += len(key.encode()) + len(value.encode())
    if size > MAX_ANNOTATION_BYTES:
        yield field.too_long(path, MAX_ANNOTATION_BYTES)


def validate_finalizers(path: str, finalizers: list[str]) -> Errors:
    for finalizer in finalizers:
        yield from field.each_invalid(path, finalizer, names.qualified_name(finalizer))
    if "orphan" in finalizers and "foregroundDeletion" in finalizers:
        yield field.invalid(path, finalizers, "finalizer orphan and foregroundDeletion cannot be both set")


def _validate_owners(path: str, owners: list[OwnerReference]) -> Errors:
    controller = ""
    for owner in owners:
        if not owner["apiVersion"].rpartition("/")[2] or owner["apiVersion"].count("/") > 1:
            yield field.invalid(f"{path}.apiVersion", owner["apiVersion"], "version must not be empty")
        for name in ("kind", "name", "uid"):
            if not owner[name]:
                yield field.invalid(f"{path}.{name}", "", "must not be empty")
        if (owner["apiVersion"], owner["kind"]) == ("v1", "Event"):
            yield field.invalid(path, owner, "/v1, Kind=Event is disallowed from being an owner")
        if owner.get("controller"):
            current = f"{owner['kind']}/{owner['name']}"
            if controller:
                found = f'Found "true" in references for {controller} and {current}'
                yield field.invalid(path, owners, f"Only one reference can have Controller set to true. {found}")
            controller = controller or current


def validate_selector(path: str, selector: Object | None) -> Errors:
    if selector is None:
        return
    yield from validate_labels(f"{path}.matchLabels", selector.get("matchLabels"))
    for index, expression in enumerate(selector.get("matchExpressions", ())):
        at, operator, values = f"{path}.matchExpressions[{index}]", expression["operator"], expression.get("values", ())
        if operator in ("In", "NotIn") and not values:
            yield field.required(f"{at}.values", "must be specified when `operator` is 'In' or 'NotIn'")
        elif operator in ("Exists", "DoesNotExist") and values:
            yield field.forbidden(f"{at}.values", "may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        elif operator not in ("In", "NotIn", "Exists", "DoesNotExist"):
            yield field.invalid(f"{at}.operator", operator, "not a valid selector operator")
        yield from field.each_invalid(f"{at}.key", expression["key"], names.qualified_name(expression["key"]))
        for position, value in enumerate(values):
            yield from field.each_invalid(f"{at}.values[{position}]", value, names.label_value(value))
