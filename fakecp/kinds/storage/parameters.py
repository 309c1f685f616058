from fakecp.api import field
from fakecp.api.field import Errors

MAX_COUNT, MAX_BYTES = 512, 256 * 1024


def validate(parameters: dict[str, str]) -> Errors:
    """The options that a class hands to its driver."""
    if len(parameters) > MAX_COUNT:
        yield field.too_long("parameters", MAX_COUNT)
        return
    if "" in parameters:
        yield field.invalid("parameters", "", "field can not be empty.")
    if sum(len(key.encode()) + len(value.encode()) for key, value in parameters.items()) > MAX_BYTES:
        yield field.too_long("parameters", MAX_BYTES)
