"""Dataclasses that people fill in from YAML or JSON, where the names are camelCase."""

import re


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


class Settings:
    """A dataclass that pydantic can check, without pydantic being imported until a file is read."""

    __pydantic_config__ = {"extra": "forbid", "alias_generator": camel_case}
