"""YAML as Kubernetes reads it: the result is JSON, so dates stay text and keys become text."""

from collections.abc import Iterator
from typing import Any

import orjson
import yaml

from fakecp.api.meta import Object


class _Loader(yaml.CSafeLoader):
    pass


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda loader, node: str(node.value))


def documents(text: str | bytes) -> list[Any]:
    """The documents that are not empty. Raises ValueError."""
    try:
        loaded = [document for document in yaml.load_all(text, _Loader) if document is not None]
        return list(orjson.loads(orjson.dumps(loaded, option=orjson.OPT_NON_STR_KEYS)))
    except (yaml.YAMLError, TypeError) as error:
        raise ValueError(" ".join(str(error).split())) from None


def load(text: str | bytes) -> Any:
    """The first document, or None."""
    return next(iter(documents(text)), None)


def only_document(text: str | bytes) -> Any:
    """For a file of settings, where a second document would be ignored. Raises ValueError."""
    first, *more = documents(text) or [None]
    if more:
        raise ValueError(f"expected one YAML document, found {len(more) + 1}")
    return first


def dump(value: Any) -> str:
    return yaml.dump(orjson.loads(orjson.dumps(value)), Dumper=yaml.CSafeDumper, allow_unicode=True)


def manifests(loaded: list[Any]) -> Iterator[Object]:
    """The objects among some documents, with every List unpacked. Raises ValueError."""
    for number, document in enumerate(loaded, start=1):
        if not isinstance(document, dict) or not all(isinstance(document.get(k), str) for k in ("apiVersion", "kind")):
            raise ValueError(f"document {number} is not a Kubernetes object: it needs apiVersion and kind")
        if document["kind"].endswith("List") and "items" in document:
            yield from manifests(document["items"] or [])
        else:
            yield document
