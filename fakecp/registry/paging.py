"""Pages of a list, and the continue tokens between them, in upstream's format."""

import base64
import bisect
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from fakecp.api import meta
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.gocompat import json_errors
from fakecp.registry.selection import Selection
from fakecp.schema import go_base64
from fakecp.storage.record import Record

_FORMAT = "meta.k8s.io/v1"


class Position(NamedTuple):
    revision: int
    """A negative one stands for the newest."""
    start: str = ""
    """The first key of the page, without the namespace if the list keeps to one."""

    @staticmethod
    def parse(token: str) -> "Position":
        try:
            text = go_base64.decode(token.replace("-", "+").replace("_", "/") + "=" * (-len(token) % 4))
            if complaint := json_errors.complaint(text.decode("latin-1")):
                raise ValueError(complaint)
            fields = orjson.loads(text)
            if (version := meta.dig(fields, "v") or "") != _FORMAT:
                raise ValueError(f"server does not recognize this encoded version {version}")
            if type(fields.get("rv")) is not int or not fields["rv"]:
                raise ValueError(f"incorrect encoded start resourceVersion (version {_FORMAT})")
            if type(fields.get("start")) is not str or not fields["start"]:
                raise ValueError(f"encoded start key empty (version {_FORMAT})")
        except ValueError as error:
            raise BadRequest(f"invalid continue token: continue key is not valid: {error}") from None
        return Position(fields["rv"], fields["start"])

    def token(self) -> str:
        fields = {"v": _FORMAT, "rv": self.revision, "start": self.start}
        return base64.urlsafe_b64encode(orjson.dumps(fields)).decode().rstrip("=")


def page(records: Sequence[Record], selection: Selection, at: Position, limit: int) -> tuple[Sequence[Record], Object]:
    """The page and its metadata. Upstream does not look ahead, so under a selector the last page may be empty."""

    def key(record: Record) -> str:
        return meta.name(record.object) if selection.namespace else str(meta.key(record.object))

    metadata: Object = {"resourceVersion": str(at.revision)}
    if at.start:
        records = records[bisect.bisect_left(records, at.start, key=key) :]
    chosen = selection.among(records, limit)
    if 0 < limit == len(chosen) and chosen[-1] is not records[-1]:
        metadata["continue"] = Position(at.revision, key(chosen[-1]) + "\0").token()
        if selection.is_everything:
            metadata["remainingItemCount"] = len(records) - limit
    return chosen, metadata
