"""Check what people write against a pydantic model or a dataclass. Import this on first use: pydantic is slow."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import pydantic
from pydantic.alias_generators import to_camel

from fakecp.api.errors import UsageError

T = TypeVar("T")


class Model(pydantic.BaseModel):
    """Part of a Kubernetes object: fields are camelCase on the wire, and unknown ones are kept."""

    model_config = pydantic.ConfigDict(alias_generator=to_camel, extra="allow")


_adapter: Callable[[type], pydantic.TypeAdapter[Any]] = functools.cache(pydantic.TypeAdapter)


def parse(model: type[T], value: Any) -> T:
    """Raises UsageError, naming each field that is wrong."""
    return _checked(model, lambda adapter: adapter.validate_python(value))


def parse_json(model: type[T], text: bytes) -> T:
    return _checked(model, lambda adapter: adapter.validate_json(text))


def _checked(model: type[T], validate: Callable[[pydantic.TypeAdapter[T]], T]) -> T:
    try:
        return validate(_adapter(model))
    except pydantic.ValidationError as error:
        raise UsageError("; ".join(_describe(problem["loc"], problem["msg"]) for problem in error.errors())) from None


def _describe(location: tuple[int | str, ...], message: str) -> str:
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    message = message.replace("Unexpected keyword argument", "unknown field").removeprefix("Value error, ")
    return f"{path}: {message}" if path else message
