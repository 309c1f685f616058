import orjson

from fakecp.api.meta import Object


def read_object(text: str) -> Object:
    """An annotation's value, which may be a file as an editor saved it. Raises ValueError."""
    try:
        found = orjson.loads(text.removeprefix("\ufeff"))
    except ValueError as error:
        raise ValueError(f"it must be a JSON object: {error}") from None
    if not isinstance(found, dict):
        raise ValueError("it must be a JSON object")
    return found
