"""Modules that are found by their name and imported on first use, which keeps start-up short."""

import importlib
import re
from types import ModuleType
from typing import Any


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def for_group(package: str, group: str, name: str) -> ModuleType | None:
    """A group's folder is its first word, `core` for the empty group and `openshift` for all of OpenShift's."""
    folder = "openshift" if group.endswith(".openshift.io") else group.partition(".")[0] or "core"
    path = f"{package}.{folder}.{name}"
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if error.name not in (path, f"{package}.{folder}"):
            raise
        return None


def load(reference: str) -> Any:
    """What `package.module:attribute` names."""
    module, _, attribute = reference.partition(":")
    return getattr(importlib.import_module(module), attribute)
