"""Validation of the resources that a custom object holds inside itself."""

import dataclasses
from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds import metadata
from fakecp.schema import structural


def validate(schema: Object, value: Any, path: str) -> Errors:
    if structural.EMBEDDED in schema and isinstance(value, dict):
        for problem in _validate_resource(value):
            yield dataclasses.replace(problem, path=structural.join(path, problem.path))
    for inner, item, at, _ in structural.children(schema, value, path):
        yield from validate(inner, item, at)


def validate_kind(path: str, kind: str) -> Errors:
    if problems := names.dns_1035_label(kind.lower()):
        yield field.invalid(path, kind, f"may have mixed case, but should otherwise match: {','.join(problems)}")


def _validate_resource(resource: Object) -> Errors:
    yield from (field.required(name) for name in ("apiVersion", "kind") if name not in resource)
    yield from (
        field.invalid(name, "", "must not be empty") for name in ("apiVersion", "kind") if resource.get(name) == ""
    )
    if (api_version := resource.get("apiVersion", "")).count("/") > 1:
        yield field.invalid("apiVersion", api_version, f"unexpected GroupVersion string: {api_version}")
    if resource.get("kind"):
        yield from validate_kind("kind", resource["kind"])
    if "metadata" in resource:
        yield from metadata.validate_common(
            meta.with_metadata(resource, name=meta.name(resource) or "x"), names.path_segment
        )
