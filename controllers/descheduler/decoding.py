"""Read the parts of a policy as Go does: types are exact, and null is the same as absent."""

from collections.abc import Iterator
from typing import Any, TypeVar

import orjson
import pydantic
from pydantic.alias_generators import to_camel

from fakecp.api import field, labels, names
from fakecp.api.errors import UsageError


class PolicyError(UsageError):
    """The policy cannot be used. The message is upstream's."""


class DecodingError(PolicyError):
    """It does not even have the shape of a policy."""


class Strict(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(alias_generator=to_camel, extra="forbid", strict=True, defer_build=True)


class Lenient(Strict):
    model_config = pydantic.ConfigDict(extra="allow")


M = TypeVar("M", bound=Strict)


def decode(model: type[M], value: Any) -> M:
    try:
        return model.model_validate_json(orjson.dumps(without_nulls(value)))
    except pydantic.ValidationError as error:
        raise DecodingError(", ".join(_describe(e["loc"], e["type"], e["msg"]) for e in error.errors())) from None


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_nulls(inner) for name, inner in value.items() if inner is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def unknown_fields(value: object, path: str = "") -> Iterator[str]:
    """What the lenient parts skipped."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from unknown_fields(item, f"{path}[{index}]")
    elif isinstance(value, Lenient):
        yield from (f"{path}.{name}".lstrip(".") for name in value.model_extra or ())
        for name, info in type(value).model_fields.items():
            yield from unknown_fields(getattr(value, name), f"{path}.{info.alias}")


def _describe(location: tuple[int | str, ...], kind: str, message: str) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    if kind == "extra_forbidden":
        return f"strict decoding error: unknown field {field.quote(path)}"
    return f"{path}: {message}" if path else message


class Expression(Strict):
    key: str = ""
    operator: str = ""
    values: list[str] = []


class LabelSelector(Strict):
    match_labels: dict[str, str] = {}
    match_expressions: list[Expression] = []

    def compiled(self) -> labels.Selector:
        return labels.from_object(self.model_dump(by_alias=True))

    def problems(self) -> Iterator[str]:
        for key, operator, values in self.compiled().requirements:
            if operator not in ("In", "NotIn", "Exists", "DoesNotExist"):
                yield f"{field.quote(operator)} is not a valid label selector operator"
            elif bool(values) != (operator in ("In", "NotIn")):
                detail = "for 'in', 'notin' operators, values set can't be empty"
                detail = "values set must be empty for exists and does not exist" if values else detail
                yield str(field.invalid("values", list(values), detail))
            if problems := names.qualified_name(key):
                yield str(field.invalid("key", key, "; ".join(problems)))
            for index, value in enumerate(values):
                if problems := names.label_value(value):
                    yield str(field.invalid(f"values[{index}][{key}]", value, "; ".join(problems)))
