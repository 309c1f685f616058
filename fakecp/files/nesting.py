"""How deep a value may nest. The encoder stops at 254 levels, and a stored object needs room for its managedFields."""

from typing import Any

import orjson

from fakecp.api.errors import BadRequest

MAX_DEPTH = 200
_ENCODER_DEPTH = 254


def check_object(obj: Any) -> None:
    """Its managedFields mirror the rest, a few levels further down."""
    encoded(obj, MAX_DEPTH + 10)
    if isinstance(obj, dict):
        encoded(obj | {"metadata": None})


def encoded(value: Any, limit: int = MAX_DEPTH) -> bytes:
    """Wrapped in lists, so that the encoder's own limit finds what nests too deep."""
    for _ in range(_ENCODER_DEPTH - limit):
        value = [value]
    try:
        return orjson.dumps(value)
    except TypeError:
        raise too_deep() from None


def too_deep() -> BadRequest:
    return BadRequest(f"fakecp takes nothing that nests more than {MAX_DEPTH} levels deep")
