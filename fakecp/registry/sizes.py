"""The size past which etcd, and so the real server, takes no object."""

import orjson

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.sdk.protocols import PatchType

MAX_STORED_BYTES = 3 * 512 * 1024
MAX_SENT_BYTES = 2 * 1024 * 1024
WORTH_MEASURING = 256 * 1024


def fitted(request: Request, obj: Object) -> Object:
    """An object that is too large is tried without its managedFields, unless it was applied."""
    if _size(request, obj) > MAX_STORED_BYTES and request.patch_type is not PatchType.APPLY:
        obj = meta.with_metadata(obj, managedFields=None)
    if (size := _size(request, obj)) > MAX_SENT_BYTES:
        problem = f"trying to send message larger than max ({size} vs. {MAX_SENT_BYTES})"
        raise StatusError(f"rpc error: code = ResourceExhausted desc = {problem}")
    if size > MAX_STORED_BYTES:
        raise StatusError("etcdserver: request is too large")
    return obj


def _size(request: Request, obj: Object) -> int:
    if request.resource.name in ("configmaps", "secrets"):
        # Their own limit is lower, and JSON overstates what their data takes in protobuf.
        obj = obj["metadata"]
    return len(orjson.dumps(obj))
