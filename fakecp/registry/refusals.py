"""Journal the writes that decoding or validation refuses. Admission journals its own."""

import functools
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object
from fakecp.registry.handler import Backend
from fakecp.registry.request import Request

_OPERATIONS = {"create": "CREATE", "update": "UPDATE", "patch": "UPDATE", "delete": "DELETE"}


def note(backend: Backend, request: Request, error: StatusError) -> None:
    if request.verb not in _OPERATIONS or request.dry_run:
        return
    sent = _as_object(request.body)
    given = sent["metadata"] if isinstance(sent.get("metadata"), dict) else {}
    # The body may be anything, which is often why it was refused.
    names = {key: given[key] for key in ("name", "generateName") if isinstance(given.get(key), str)}
    listed = given["ownerReferences"] if isinstance(given.get("ownerReferences"), list) else []
    owners = [each for each in listed if isinstance(meta.dig(each, "uid"), str)]
    metadata = names | {"namespace": request.namespace, "ownerReferences": owners}
    sent |= {"kind": request.resource.kind, "metadata": metadata | ({"name": request.name} if request.name else {})}
    record = backend.store.collection(request.served.collection).get(request.key)
    details = {"user": request.user.name, "operation": _OPERATIONS[request.verb] if record else "CREATE"}
    stored = record.object if record else {}
    backend.journal.record_refusal("api-server", error, sent, stored, plugin="Validation", **details)


def _as_object(body: Any) -> Object:
    """A JSON patch's values are put where its paths say, so that the confidential ones are known as such."""
    if not isinstance(body, list):
        return dict(body) if isinstance(body, dict) else {}
    placed: Object = {}
    for index, step in enumerate(each for each in body if isinstance(each, dict)):
        top, *rest = str(step.get("path")).removeprefix("/").split("/", 32)
        value = functools.reduce(lambda inner, key: {key: inner}, reversed(rest), step.get("value"))
        placed.setdefault(top, {})[str(index)] = value
    return placed
