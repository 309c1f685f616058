"""Choose the form of a reply from the Accept header."""

import functools
from typing import NamedTuple

from fakecp.api.errors import NotAcceptable
from fakecp.registry.request import Request

JSON = "application/json"
YAML = "application/yaml"
PROTOBUF = "application/vnd.kubernetes.protobuf"
_CONVERSIONS = ("Table", "PartialObjectMetadata", "PartialObjectMetadataList")


class Form(NamedTuple):
    media: str = JSON
    converted_to: str = ""
    """A kind of meta.k8s.io, or nothing for the object itself."""
    meta_version: str = "v1"


def choose(accept: str, request: Request) -> Form:
    form = _first_on_offer(accept)
    if form is None and request.subresource not in ("log", "proxy"):
        raise NotAcceptable(f"406: Not Acceptable\n\nAvailable representations: {JSON}, {YAML}, {PROTOBUF}", {})
    return form or Form()


@functools.lru_cache(maxsize=64)
def _first_on_offer(accept: str) -> Form | None:
    """Protobuf is passed over: every client that asks for it takes JSON too."""
    for clause in (accept or JSON).split(","):
        media, *pairs = (part.strip() for part in clause.split(";"))
        parameters = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
        if media not in (JSON, YAML, "*/*", "application/*"):
            continue
        media = YAML if media == YAML else JSON
        if "as" not in parameters:
            return Form(media)
        version = parameters.get("v")
        if parameters["as"] in _CONVERSIONS and parameters.get("g") == "meta.k8s.io" and version in ("v1", "v1beta1"):
            return Form(media, parameters["as"], version)
    return None
