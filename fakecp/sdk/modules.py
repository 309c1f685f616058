"""Names that are imported on first use, which keeps start-up short."""

import importlib
import re
from typing import TypeVar, cast

T = TypeVar("T")


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def resolve(lazy: T | str) -> T:
    """Text is `package.module:attribute`. Anything else is the value itself."""
    if not isinstance(lazy, str):
        return lazy
    module, _, attribute = lazy.partition(":")
    return cast(T, getattr(importlib.import_module(module), attribute))
