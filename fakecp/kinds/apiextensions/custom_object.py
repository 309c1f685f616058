"""The rules for the objects of one version of a CRD."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors, FieldError, quote
from fakecp.api.meta import Object
from fakecp.gocompat import go_values, times
from fakecp.kinds import metadata
from fakecp.kinds.apiextensions import embedded
from fakecp.kinds.strategy import Strategy, UpdateRules, text_at
from fakecp.schema import json_path, json_schema, structural
from fakecp.schema.structural import ABSENT

if TYPE_CHECKING:
    from fakecp.schema.rules import Validator

MAX_REPLICAS = 2**31 - 1
AGE_COLUMN = {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}
_BLOCKING = {f"FieldValue{reason}" for reason in ("NotSupported", "Required", "TooLong", "TooMany", "TypeInvalid")}
_RULES_SKIPPED = (
    "some validation rules were not checked because the object was invalid; "
    "correct the existing errors to complete validation"
)
_STANDARD_FINALIZERS = ("orphan", "foregroundDeletion", "kubernetes")


def schema_of(version: Object) -> Object:
    return meta.dig(version, "schema", "openAPIV3Schema") or {}


def printer_columns(version: Object) -> list[tuple[Object, json_path.JsonPath]]:
    """Upstream gives up at the first column whose path it cannot read."""
    found = []
    with contextlib.suppress(ValueError):
        for column in version.get("additionalPrinterColumns", [AGE_COLUMN]):
            found.append((column, json_path.JsonPath(column["jsonPath"])))
    return found


def _content(obj: Object) -> str:
    return go_values.canonical(obj | {"metadata": None})


class CustomStatusRules(UpdateRules):
    def __init__(self, strategy: CustomStrategy) -> None:
        self._strategy = strategy

    def prepare_update(self, new: Object, old: Object) -> None:
        meta.carry_over(old, new, *((new.keys() | old.keys()) - {"status", "metadata"}))
        kept = dict(old["metadata"])
        meta.carry_over(new["metadata"], kept, "managedFields")
        new["metadata"] = kept
        # An applied null equals the absent status before it, so it is pruned without complaint.
        if "status" not in old and new.get("status", ABSENT) is None and not self._strategy.has_nullable_status:
            del new["status"]

    def validate_update(self, new: Object, old: Object) -> Errors:
        strategy, problems = self._strategy, []
        if "status" in new and (schema := meta.dig(strategy.schema, "properties", "status")):
            problems += json_schema.validate(schema, new["status"], "status", old.get("status", ABSENT))
        problems += strategy.validate_scale(new, "statusReplicasPath", "labelSelectorPath")
        yield from strategy.with_lists_and_rules(problems, new, old)

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return self._strategy.tolerated


class CustomStrategy(Strategy):
    unconditional_update = False

    def __init__(self, version: Object, deprecation: str) -> None:
        self.schema, self._version, self.deprecation = schema_of(version), version, deprecation
        self._scale: Object = meta.dig(version, "subresources", "scale") or {}
        self._keywords = {keyword for inner in structural.subschemas(self.schema) for keyword in inner}
        self.has_nullable_status = bool(meta.dig(self.schema, "properties", "status", "nullable"))
        self.subresources = {"status": CustomStatusRules(self)}
        self.tolerated: list[str] = []
        """The rules that the last validation let an unchanged value break. The warnings are asked for right after."""
        paths = [entry["jsonPath"][1:] for entry in version.get("selectableFields", ())]
        self.selectable_fields = {path: text_at(*path.split(".")) for path in paths}

    def prepare_create(self, obj: Object) -> None:
        obj["metadata"]["generation"] = 1

    def prepare_update(self, new: Object, old: Object) -> None:
        if _content(new) != _content(old):
            new["metadata"]["generation"] = old["metadata"].get("generation", 0) + 1

    def validate(self, obj: Object) -> Errors:
        return self._validate(obj, ABSENT, metadata.validate_common(obj, self.name_rule))

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self._validate(new, old, metadata.validate_common_update(new, old))

    def _validate(self, obj: Object, old: Any, of_metadata: Errors) -> Errors:
        problems = [*of_metadata, *json_schema.validate(self.schema, obj, old=old)]
        problems += self.validate_scale(obj, "specReplicasPath", "statusReplicasPath", "labelSelectorPath")
        if structural.EMBEDDED in self._keywords:
            problems += embedded.validate(self.schema, obj, "")
        return self.with_lists_and_rules(problems, obj, old)

    def with_lists_and_rules(self, problems: list[FieldError], obj: Object, old: Any) -> Errors:
        """The checks that come last, on every route."""
        if structural.LIST_TYPE in self._keywords:
            repeated = list(json_schema.validate_list_types(self.schema, obj))
            if repeated and not any(json_schema.validate_list_types(self.schema, old)):
                problems += repeated
        yield from problems
        if structural.RULES not in self._keywords:
            return
        if any(problem.reason in _BLOCKING for problem in problems):
            yield field.invalid("", None, _RULES_SKIPPED)
            return
        outcome = self._rules.validate(obj, old)
        self.tolerated = [str(problem) for problem in outcome.tolerated]
        yield from outcome.errors

    @cached_property
    def _rules(self) -> Validator:
        from fakecp.schema.rules import Validator

        return Validator(self.schema | {structural.EMBEDDED: True})

    def validate_scale(self, obj: Object, *settings: str) -> Errors:
        for setting in settings:
            if not (path := self._scale.get(setting)):
                continue
            zero = "" if setting == "labelSelectorPath" else 0
            try:
                value = _nested(obj, path, zero)
            except ValueError as error:
                yield field.invalid(path, zero, str(error))
                continue
            if isinstance(value, int) and value < 0:
                yield field.invalid(path, value, "should be a non-negative integer")
            elif isinstance(value, int) and value > MAX_REPLICAS:
                yield field.invalid(path, value, f"should be less than or equal to {MAX_REPLICAS}")

    def create_warnings(self, obj: Object) -> Iterable[str]:
        return _finalizer_warnings(set(meta.finalizers(obj)))

    def update_warnings(self, new: Object, old: Object) -> Iterable[str]:
        return [*self.tolerated, *_finalizer_warnings(set(meta.finalizers(new)) - set(meta.finalizers(old)))]

    @cached_property
    def _columns(self) -> list[tuple[Object, json_path.JsonPath]]:
        return printer_columns(self._version)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return [meta.name(obj), *(_cell(column["type"], path.find(obj), now) for column, path in self._columns)]


def _nested(obj: Object, path: str, zero: Any) -> Any:
    """The value at a dotted path, which must be of the type of `zero`."""
    value: Any = obj
    steps = path[1:].split(".")

    def mismatch(depth: int, wanted: Any) -> ValueError:
        found = f"{go_values.text(value)} is of the type {go_values.type_name(value)}"
        expected = "map[string]interface{}" if wanted == {} else go_values.type_name(wanted)
        return ValueError(f".{'.'.join(steps[:depth])} accessor error: {found}, expected {expected}")

    for depth, step in enumerate(steps, start=1):
        if value is not None and not isinstance(value, dict):
            raise mismatch(depth, {})
        if value is None or step not in value:
            return zero
        value = value[step]
    if type(value) is not type(zero):
        raise mismatch(len(steps), zero)
    return value


def _finalizer_warnings(added: set[str]) -> Iterable[str]:
    for name in sorted(added):
        advice = list(names.qualified_name(name))
        if "/" not in name and name not in _STANDARD_FINALIZERS:
            prefer = "prefer a domain-qualified finalizer name" + (" including a path (/)" if "." in name else "")
            advice.append(f"{prefer} to avoid accidental conflicts with other finalizer writers")
        yield from (f"metadata.finalizers: {quote(name)}: {text}" for text in advice)


def _cell(kind: str, found: list[Any], now: float) -> Any:
    if not found:
        return None
    value = found[0]
    if kind == "string":
        return json_path.printed(value)
    if kind == "date" and isinstance(value, str):
        try:
            return times.age(None if value == "null" else value, now)
        except ValueError:
            return "<invalid>"
    if type(value) in (int, float):
        return int(value) if kind == "integer" else value if kind == "number" else None
    return value if kind == "boolean" and isinstance(value, bool) else None
