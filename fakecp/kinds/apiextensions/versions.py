"""Validation of a CRD's `spec.versions`.

Upstream moves what all versions have in common up into the spec before it validates, and its paths show that.
"""

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.apiextensions import custom_object, internal, schemas
from fakecp.schema import json_path, structural

MAX_SELECTABLE_FIELDS = 8
MAX_WARNING_BYTES = 256
_SHAREABLE = ("schema", "subresources", "additionalPrinterColumns", "selectableFields")
_COLUMN_TYPES = ("boolean", "date", "integer", "number", "string")
_COLUMN_FORMATS = ("byte", "date", "date-time", "double", "float", "int32", "int64", "password")
_NOT_A_PATH = "must be a simple json path starting with ."
_SCALE_PATHS = (
    ("specReplicasPath", (".spec.",), ".spec"),
    ("statusReplicasPath", (".status.",), ".status"),
    ("labelSelectorPath", (".spec.", ".status."), "either .spec or .status"),
)


class Versions:
    def __init__(self, spec: Object, before: list[Object]) -> None:
        self._spec, self._before = spec, before
        self._full: list[Object] = spec["versions"] or []
        first = self._full[0] if self._full else {}
        self._shared = {p: first[p] for p in _SHAREABLE if p in first and all(v.get(p) == first[p] for v in self._full)}
        self._own = [{part: value for part, value in v.items() if part not in self._shared} for v in self._full]

    def validate_each(self) -> Errors:
        for index, version in enumerate(self._full):
            if "openAPIV3Schema" not in version.get("schema", {}):
                yield field.required(f"spec.versions[{index}].schema.openAPIV3Schema")
        if self._spec.get("preserveUnknownFields") and any(map(_has_defaults, self._full)):
            yield field.invalid(
                "spec.preserveUnknownFields", True, "must be false in order to use defaults in the schema"
            )
        for index, (own, full) in enumerate(zip(self._own, self._full, strict=True)):
            path = f"spec.versions[{index}]"
            yield from validate_label(f"{path}.name", own["name"])
            yield from _validate_deprecation(f"{path}.deprecationWarning", own)
            yield from self._validate_parts(path, "schema", own, [full])
        if len({version["name"] for version in self._own}) < len(self._own):
            yield self._invalid("must contain unique version names")
        if sum(version["storage"] for version in self._own) != 1:
            yield self._invalid("must have exactly one version marked as storage version")
        if self._own and self._own[0]["name"]:
            yield from validate_label("spec.version", self._own[0]["name"])

    def validate_shared(self) -> Errors:
        return self._validate_parts("spec", "validation", self._shared, self._full)

    def _invalid(self, detail: str) -> field.FieldError:
        return field.invalid("spec.versions", [internal.version(version) for version in self._own] or None, detail)

    def _validate_parts(self, path: str, schema_field: str, parts: Object, users: list[Object]) -> Errors:
        schema = meta.dig(parts, "schema", "openAPIV3Schema")
        if schema is not None:
            has_status = any("status" in version.get("subresources", {}) for version in users)
            unchanged = any(v["name"] == users[0]["name"] and v.get("schema") == parts["schema"] for v in self._before)
            at = f"{path}.{schema_field}.openAPIV3Schema"
            yield from schemas.validate(at, schema, has_status=has_status, unchanged=unchanged)
        if (scale := meta.dig(parts, "subresources", "scale")) is not None:
            yield from _validate_scale(f"{path}.subresources.scale", scale)
        for index, column in enumerate(parts.get("additionalPrinterColumns", ())):
            yield from _validate_column(f"{path}.additionalPrinterColumns[{index}]", column)
        if "selectableFields" in parts and schema is not None:
            yield from _validate_selectable(f"{path}.selectableFields", parts["selectableFields"], schema)
        elif "selectableFields" in parts:
            when = "validations.schema is" if path == "spec" else "`version.schema.openAPIV3Schema` is not"
            yield field.invalid(f"{path}.selectableFields", "", f"may only be set when {when} included")


def validate_label(path: str, name: str) -> Errors:
    if problems := names.dns_1035_label(name):
        yield field.invalid(path, name, ",".join(problems))


def _has_defaults(version: Object) -> bool:
    return any("default" in schema for schema in structural.subschemas(custom_object.schema_of(version)))


def _validate_deprecation(path: str, version: Object) -> Errors:
    text = version.get("deprecationWarning")
    if text is None:
        return
    if not version.get("deprecated"):
        yield field.invalid(path, text, "can only be set for deprecated versions")
        return
    if len(text.encode()) > MAX_WARNING_BYTES:
        yield field.invalid(path, text, f"must be <= {MAX_WARNING_BYTES} characters long")
    if not text:
        yield field.invalid(path, text, "must not be an empty string")
    if not text.isprintable():
        at = len(text[: next(index for index, character in enumerate(text) if not character.isprintable())].encode())
        detail = f"must only contain printable UTF-8 characters; non-printable character found at index {at}"
        yield field.invalid(path, text, detail)


def _validate_scale(path: str, scale: Object) -> Errors:
    for name, prefixes, place in _SCALE_PATHS:
        at, value = f"{path}.{name}", scale.get(name, "")
        if not value:
            yield from [field.required(at)] * (name != "labelSelectorPath")
        elif not value.startswith("."):
            yield field.invalid(at, value, _NOT_A_PATH)
        elif not value.startswith(prefixes):
            yield field.invalid(at, value, f"should be a json path under {place}")


def _validate_column(path: str, column: Object) -> Errors:
    if not column["name"]:
        yield field.required(f"{path}.name")
    if column["type"] not in _COLUMN_TYPES:
        at, detail = f"{path}.type", f"must be one of {','.join(_COLUMN_TYPES)}"
        yield field.invalid(at, column["type"], detail) if column["type"] else field.required(at, detail)
    if "format" in column and column["format"] not in _COLUMN_FORMATS:
        yield field.invalid(f"{path}.format", column["format"], f"must be one of {','.join(_COLUMN_FORMATS)}")
    if not column["jsonPath"]:
        yield field.required(f"{path}.JSONPath")
    elif not column["jsonPath"].startswith("."):
        yield field.invalid(f"{path}.JSONPath", column["jsonPath"], _NOT_A_PATH)


def _validate_selectable(path: str, fields: list[Object], schema: Object) -> Errors:
    seen = set()
    for index, entry in enumerate(fields):
        at, text = f"{path}[{index}].jsonPath", entry["jsonPath"]
        if not text:
            yield field.required(at)
            continue
        try:
            target, found = json_path.follow(schema, text, brackets=False)
        except ValueError as error:
            yield field.invalid(at, text, f"is an invalid path: {error}")
            continue
        if target.partition(".")[0] == "metadata":
            yield field.invalid(at, text, "must not point to fields in metadata")
        if found.get("type") not in ("string", "boolean", "integer"):
            allowed = "Enum string fields and strings with formats are allowed."
            yield field.invalid(at, text, f"must point to a field of type string, boolean or integer. {allowed}")
        if target in seen:
            yield field.duplicate(at, text)
        seen.add(target)
    if len(seen) > MAX_SELECTABLE_FIELDS:
        yield field.too_many(path, len(seen), MAX_SELECTABLE_FIELDS)
