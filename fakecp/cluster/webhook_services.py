"""Where the Service of a webhook leads. No cluster IP leads anywhere."""

from collections.abc import Mapping

from fakecp.api.field import quote
from fakecp.api.meta import ObjectKey
from fakecp.api.resources import SERVICES
from fakecp.calls.webhooks import Address
from fakecp.sdk.protocols import Reader


def mapped(ports: Mapping[str, int | str], key: ObjectKey, port: int) -> Address | None:
    """By `--webhook-service`. The Service need not exist."""
    return ("127.0.0.1", int(ports[str(key)])) if str(key) in ports else None


def external(reader: Reader, key: ObjectKey, port: int) -> Address | None:
    if (service := reader.find(SERVICES, key)) is None:
        raise ValueError(f"service {quote(key.name)} not found")
    return (service["spec"]["externalName"], port) if service["spec"]["type"] == "ExternalName" else None
