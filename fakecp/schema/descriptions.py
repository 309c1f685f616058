"""What the built-in types and their fields are for, in upstream's words.

The tables hold no prose. The installed `kubernetes` package does, in the source of its models, which is only read here:
importing it would take a second and a good deal of memory.
"""

import ast
import functools
import importlib.util
import re
from pathlib import Path
from typing import NamedTuple

_TEXT = r'"(?:[^"\\]|\\.)*"'
_OF_CLASS = re.compile(r'^class \w+\(BaseModel\):\n +"""\n +(.+)\n\n +Attributes:', re.M)
_OF_ANNOTATED_FIELD = re.compile(rf"^    (?:var_)?(\w+): .* = Field\(.*?\bdescription=({_TEXT})", re.M)
_OF_PROPERTY = re.compile(r'"""Gets the (\w+) of this \w+\.  # noqa: E501\n\n +(.+?)  # noqa: E501\n')
"""Older releases of the package have properties instead, and no words on a type as a whole."""


class Described(NamedTuple):
    itself: str
    fields: dict[str, str]

    def field(self, name: str) -> str:
        return self.fields.get(_squashed(name), "")


@functools.cache
def of(type_name: str) -> Described:
    """Takes an OpenAPI name. What the package does not know gets no words."""
    *_, group, version, name = type_name.split(".")
    file = _models().get(_squashed(group + version + name)) or _models().get(_squashed(version + name))
    if file is None or not type_name.startswith("io.k8s."):
        return Described("", {})
    source = file.read_text(encoding="utf-8")
    fields = {name: ast.literal_eval(text) for name, text in _OF_ANNOTATED_FIELD.findall(source)}
    fields |= {name: _unescaped(text) for name, text in _OF_PROPERTY.findall(source)}
    itself = _OF_CLASS.search(source)
    is_placeholder = itself and itself[1].lower() == file.stem.replace("_", "")
    text = _unescaped(itself[1]) if itself and not is_placeholder else ""
    return Described(text, {_squashed(name): text for name, text in fields.items()})


@functools.cache
def _models() -> dict[str, Path]:
    package = importlib.util.find_spec("kubernetes")
    folders = (package and package.submodule_search_locations) or ()
    return {_squashed(file.stem): file for folder in folders for file in Path(folder, "client/models").glob("*.py")}


def _squashed(name: str) -> str:
    """The same for `hostIP` and `host_ip`."""
    return re.sub("[-_$]", "", name).lower()


def _unescaped(text: str) -> str:
    return re.sub(r"\\+(?=\")", "", text).replace("\\\\", "\\")
