"""The annotations of workload partitioning, and what their values may be."""

import json
from typing import Any

from fakecp.api.field import quote
from fakecp.sdk.plugin import OpenShiftRules

TARGET_PREFIX = "target.workload.openshift.io/"
SHORT_TARGET = "workload.openshift.io/management"
"""The spelling of the 2021 design."""
RESOURCE_PREFIX = "resources.workload.openshift.io/"
WARNING = "workload.openshift.io/warning"
ALLOWED = "workload.openshift.io/allowed"
CORES = "workload.openshift.io/cores"
EFFECT = "PreferredDuringScheduling"

_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "bool", int: "number", float: "number"}


def target_keys(annotations: dict[str, str], rules: OpenShiftRules) -> list[str]:
    """Where both spellings are there, the `target.` one comes first."""
    return sorted(
        key for key in annotations if key.startswith(TARGET_PREFIX) or (key == SHORT_TARGET and rules == "2021")
    )


def workload_type(targets: list[str]) -> str | None:
    """Raises ValueError."""
    types = {key.partition("/")[2] for key in targets}
    if len(types) > 1:
        raise ValueError("the pod can not have more than one workload annotations")
    if "" in types:
        form = f"{TARGET_PREFIX}<workload_type>, when <workload_type> is non empty string"
        raise ValueError(f"the workload annotation key should have format {form}")
    return next(iter(types), None)


def check_effect(value: str) -> None:
    """Raises ValueError."""
    failed = "failed to get workload annotation effect"
    try:
        settings = json_object(value, str)
    except ValueError as error:
        raise ValueError(f"{failed}: failed to parse {quote(value)} annotation value: {error}") from None
    shown = "map[" + " ".join(f"{quote(key)}:{quote(text)}" for key, text in sorted(settings.items())) + "]"
    if len(settings) > 1:
        raise ValueError(f"{failed}: the workload annotation value {shown} has more than one key")
    if "effect" not in settings:
        raise ValueError(f'{failed}: the workload annotation value {shown} does not have "effect" key')
    if settings["effect"] != EFFECT:
        raise ValueError(f'only "{EFFECT}" effect is supported')


def json_object(text: str, value_type: type[str] | type[int]) -> dict[str, Any]:
    """Read a map of strings or of integers as Go does. Raises ValueError with Go's message."""
    try:
        parsed = json.loads(text)
    except RecursionError:
        raise ValueError("exceeded max depth") from None
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise ValueError("unexpected end of JSON input") from None
        expected = "object key string" if "property name" in error.msg else "value"
        raise ValueError(f"invalid character '{text[error.pos]}' looking for beginning of {expected}") from None
    go_type = "string" if value_type is str else "int"
    if not isinstance(parsed, dict | None):
        raise ValueError(
            f"json: cannot unmarshal {_JSON_TYPES[type(parsed)]} into Go value of type map[string]{go_type}"
        )
    values = {key: value_type() if value is None else value for key, value in (parsed or {}).items()}
    for value in values.values():
        if type(value) is not value_type:
            raise ValueError(f"json: cannot unmarshal {_JSON_TYPES[type(value)]} into Go value of type {go_type}")
    return values
