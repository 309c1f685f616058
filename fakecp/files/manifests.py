"""Read manifests from files, folders, text or objects."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from fakecp.api.errors import UsageError
from fakecp.api.meta import Object
from fakecp.files import yaml_text

Source = str | os.PathLike[str] | Object | Sequence[Object]

SUFFIXES = (".yaml", ".yml", ".json")
_FIRST = ("CustomResourceDefinition", "Namespace", "PriorityClass", "ServiceAccount")


def load(source: Source) -> list[Object]:
    """Text that holds a colon and a blank, or a line break, is YAML or JSON; any other is a path."""
    if isinstance(source, str) and any(mark in source for mark in ("\n", ": ", '":')):
        return _parse(source, "the manifest")
    if isinstance(source, str | os.PathLike):
        return [obj for file in _files(Path(source)) for obj in _parse(read_file(file), str(file))]
    try:
        return list(yaml_text.manifests([source] if isinstance(source, dict) else list(source)))
    except ValueError as error:
        raise UsageError(str(error)) from None


def in_order(objects: Sequence[Object]) -> list[Object]:
    """What other objects depend on comes first; otherwise the order stays."""
    return sorted(objects, key=_rank)


def with_their_files(paths: Sequence[Path]) -> list[tuple[Path, Object]]:
    """In the same order."""
    found = [(file, obj) for path in paths for file in _files(path) for obj in load(file)]
    return sorted(found, key=lambda pair: _rank(pair[1]))


def _rank(obj: Object) -> int:
    return _FIRST.index(obj["kind"]) if obj["kind"] in _FIRST else len(_FIRST)


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def _files(path: Path) -> Iterator[Path]:
    return iter(sorted(file for file in path.iterdir() if file.suffix in SUFFIXES) if path.is_dir() else [path])


def _parse(text: str | bytes, origin: str) -> list[Object]:
    try:
        return list(yaml_text.manifests([json.loads(text)] if origin.endswith(".json") else yaml_text.documents(text)))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{origin}: {error}") from None
