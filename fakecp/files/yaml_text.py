"""Read and write the YAML of files and requests."""

import re
from collections.abc import Iterator
from typing import Any

import orjson
import yaml

from fakecp.api.meta import Object
from fakecp.files.nesting import MAX_DEPTH
from fakecp.files.yaml_reader import Reader


class _Dumper(yaml.CSafeDumper):
    """Also quotes the text that only go-yaml takes for a boolean or a number, and as it does: in double quotes."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        ambiguous = self.resolve(yaml.ScalarNode, data, (True, False)) != self.DEFAULT_SCALAR_TAG  # type: ignore[no-untyped-call]
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, data, '"' if ambiguous else None)


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"([yYnN]|[-+]?[0-9_.]+([eE][-+]?[0-9]+)?|[-+]?0[oOXB]\w+)$"), None
)


def request_body(body: bytes) -> tuple[Any, list[str]]:
    """The first document, and a complaint for each repeated key. Raises ValueError in Go's words, or RecursionError."""
    reader = Reader(body)
    try:
        return next(reader.documents(), None), reader.repeats
    except yaml.MarkedYAMLError as error:
        # go-yaml counts from 0 in its parser, and from 1 in its scanner.
        number = error.problem_mark and error.problem_mark.line
        line = f"line {number + isinstance(error, yaml.scanner.ScannerError)}: " if number else ""
        raise ValueError(f"yaml: {line}{error.problem}") from None
    except yaml.YAMLError as error:
        raise ValueError(f"yaml: {getattr(error, 'reason', error)}") from None


def documents(text: str | bytes) -> list[Any]:
    """The documents that are not empty. As in kubectl, the last of a repeated key counts. Raises ValueError."""
    return _read(Reader(text))


def _read(reader: Reader) -> list[Any]:
    try:
        # The round trip gives each alias a copy of its own.
        return [orjson.loads(orjson.dumps(document)) for document in reader.documents() if document is not None]
    except (RecursionError, TypeError):
        raise ValueError(f"it nests more than {MAX_DEPTH} levels deep") from None
    except yaml.YAMLError as error:
        raise ValueError(re.sub(r'\s+in "<[a-z ]+>",|\s*\n\s*', " ", str(error)).replace("  ", " ")) from None


def load(text: str | bytes) -> Any:
    """The first document, or None."""
    return next(iter(documents(text)), None)


def only_document(text: str | bytes) -> Any:
    """For a file of settings, where a second document or a repeated key would be ignored. Raises ValueError."""
    first, *more = _read(reader := Reader(text)) or [None]
    if reader.repeats:
        raise ValueError(reader.repeats[0])
    if more:
        raise ValueError(f"expected one YAML document, found {len(more) + 1}")
    return first


def dump(value: Any) -> str:
    return yaml.dump(orjson.loads(orjson.dumps(value)), Dumper=_Dumper, allow_unicode=True)


def manifests(loaded: list[Any]) -> Iterator[Object]:
    """The objects among some documents, with every List unpacked. Raises ValueError."""
    for number, document in enumerate(loaded, start=1):
        if not isinstance(document, dict) or not all(isinstance(document.get(k), str) for k in ("apiVersion", "kind")):
            raise ValueError(f"document {number} is not a Kubernetes object: it needs apiVersion and kind")
        if document["kind"].endswith("List") and "items" in document:
            if not isinstance(items := document["items"] or [], list):
                raise ValueError(f"document {number}: items is not a list")
            # The items of a PodList, as the API sends it, say neither what they are nor their version.
            named = {"apiVersion": document["apiVersion"], "kind": document["kind"].removesuffix("List")}
            yield from manifests([named | each if named["kind"] and isinstance(each, dict) else each for each in items])
        else:
            yield document
