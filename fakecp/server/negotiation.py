"""Choose the form of a reply from the Accept header."""

import functools
import re
from typing import NamedTuple

from fakecp.api.errors import NotAcceptable
from fakecp.registry import bodies
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.schema import builtin

JSON = "application/json"
YAML = "application/yaml"
PROTOBUF = "application/vnd.kubernetes.protobuf"

Target = tuple[str, str, str]
"""The group, version and kind that a client wants an object converted to."""

_MEDIA = (JSON, YAML, PROTOBUF)
_STREAMS = (f"{JSON};stream=watch", f"{PROTOBUF};stream=watch")
_RAW = ("log", "proxy", "exec", "attach", "portforward")
_WITHOUT_TABLE = {
    ("pods", "ephemeralcontainers"),
    ("pods", "resize"),
    ("certificatesigningrequests.certificates.k8s.io", "approval"),
    ("resourceclaims.resource.k8s.io", "status"),
}
_WEIGHT = re.compile(r"[0-9]*\.?[0-9]+")


def _meta_kinds(*kinds: str) -> frozenset[Target]:
    return frozenset(("meta.k8s.io", version, kind) for version in ("v1", "v1beta1") for kind in kinds)


_PARTIAL = _meta_kinds("PartialObjectMetadata", "PartialObjectMetadataList")
_PARTIAL_OR_TABLE = _PARTIAL | _meta_kinds("Table")


class Form(NamedTuple):
    media: str = JSON
    converted_to: str = ""
    """A kind, or nothing for the object itself."""
    version: str = ""


def for_request(accept: str, request: Request) -> Form:
    served, subresource = request.served, request.subresource
    if subresource in _RAW:
        return Form()
    is_own_kind = served.subresources.get(subresource, served.entry)["kind"] == served.resource.kind
    has_table = subresource == "scale" or (is_own_kind and "columns" in served.entry)
    has_table &= (served.resource.name, subresource) not in _WITHOUT_TABLE
    targets, lists = _PARTIAL_OR_TABLE if has_table else _PARTIAL, request.verb in ("list", "watch")
    form = choose(accept, targets, streams=lists, custom=served.definition is not None)
    if (
        form.media == PROTOBUF
        and not form.converted_to
        and served.resource.api_version not in builtin.table("resources")
    ):
        # No real server vouches for the field numbers of the other tables. Clients decode by the Content-Type.
        return Form()
    return form


def for_refusal(accept: str) -> str:
    """The media type of a refusal that comes before the request has found its route."""
    try:
        return choose(accept, frozenset()).media
    except NotAcceptable:
        return JSON


def check_shape(form: Form, served: Served, *, is_list: bool) -> None:
    if form.converted_to == ("PartialObjectMetadata" if is_list else "PartialObjectMetadataList"):
        own = bodies.internal_type(served.resource.api_version, served.resource.kind)
        found = f"*{'unstructured.Unstructured' if served.definition else own}{'List' * is_list}"
        shape = "a list" if is_list else "not a list"
        raise NotAcceptable(f"you requested {form.converted_to}, but the requested object is {shape} ({found})")


def check_streamable(form: Form) -> None:
    if form.media == YAML:
        raise _only(_STREAMS)


@functools.lru_cache(maxsize=256)
def choose(accept: str, targets: frozenset[Target], *, streams: bool = False, custom: bool = False) -> Form:
    clauses = sorted(map(_clause, (accept or JSON).split(",")), key=_rank)
    if not custom and not any(media in ("*/*", *_MEDIA) for media, _ in clauses):
        offer = ", ".join(_MEDIA + (_STREAMS if streams else ()))
        raise NotAcceptable(f"406: Not Acceptable\n\nAvailable representations: {offer}", {})
    for media, parameters in clauses:
        stream = parameters.get("stream")
        if media not in ("*/*", "application/*", *_MEDIA) or (stream and (stream != "watch" or media == YAML)):
            continue
        target = (parameters.get("g", ""), parameters.get("v", ""), parameters.get("as", ""))
        if media == PROTOBUF and (target[2] == "Table" or (custom and not any(target))):
            continue
        if target in targets or not any(target):
            return Form(media if media in _MEDIA else JSON, target[2], target[1])
    raise _only(_MEDIA)


def _clause(text: str) -> tuple[str, dict[str, str]]:
    media, *pairs = (part.strip() for part in text.split(";"))
    return media, {name: value for name, _, value in (pair.partition("=") for pair in pairs)}


def _rank(clause: tuple[str, dict[str, str]]) -> tuple[float, int]:
    media, weight = clause[0], clause[1].get("q", "1")
    return -float(weight) if _WEIGHT.fullmatch(weight) else 0, media.count("*")


def _only(offer: tuple[str, ...]) -> NotAcceptable:
    return NotAcceptable(f"only the following media types are accepted: {', '.join(offer)}")
