"""Lists and watches of stored resources, and the versions that they start from."""

from collections.abc import Sequence

from fakecp.api import field
from fakecp.api.errors import BadRequest, Expired, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.registry import options, paging
from fakecp.registry.handler import Backend
from fakecp.registry.paging import Position
from fakecp.registry.request import Events, Listing, Reply, Request
from fakecp.registry.selection import Selection
from fakecp.registry.watching import Watcher
from fakecp.storage.record import Record
from fakecp.storage.store import Store

CONTINUE_EXPIRED = (
    "The provided continue parameter is too old to display a consistent list result. You can start a new list without "
    "the continue parameter, or use the continue token in this response to retrieve the remainder of the results. "
    "Continuing with the provided token results in an inconsistent list - objects that were created, modified, or "
    "deleted between the time the first chunk was returned and now may show up in the list."
)


class ContinueExpired(Expired):
    def __init__(self, position: Position) -> None:
        super().__init__(CONTINUE_EXPIRED)
        self._token = position._replace(revision=-1).token()

    def to_status(self) -> Object:
        return super().to_status() | {"metadata": {"continue": self._token}}


async def listing(store: Store, request: Request) -> Listing:
    selection = Selection(request)
    options.check_list(request)
    limit = max(options.integer(request.query, "limit") or 0, 0)
    if request.query.get("resourceVersion") == "0":
        limit = 0
    position = _starting_point(store, request, limit)
    stored = await request.served.conversion.to_served(_candidates(store, request, selection, position))
    return Listing(*paging.page(stored, selection, position, limit))


def _candidates(store: Store, request: Request, selection: Selection, position: Position) -> Sequence[Record]:
    collection = request.served.collection
    is_single = selection.name and (selection.namespace or not request.resource.namespaced)
    if is_single and position.revision == store.revision:
        record = store.collection(collection).get(ObjectKey(selection.namespace, selection.name))
        return [record] if record else []
    try:
        return store.list_at(position.revision, collection, selection.namespace)
    except Expired:
        too_old = Expired("The resourceVersion for the provided list is too old.")
        raise ContinueExpired(position) if position.start else too_old from None


def events(backend: Backend, request: Request) -> Reply:
    selection = Selection(request)
    options.check_list(request)
    return Events(Watcher(backend, request, selection, requested_revision(backend.store, request)).batches())


def _starting_point(store: Store, request: Request, limit: int) -> Position:
    match, newest = request.query.get("resourceVersionMatch"), store.revision
    is_exact = match == "Exact" or (not match and limit > 0)
    if not (token := request.query.get("continue")):
        requested = requested_revision(store, request, is_exact=is_exact)
        return Position(requested if requested and is_exact else newest)
    position = Position.parse(token)
    if request.query.get("resourceVersion", "") not in ("", "0"):
        raise BadRequest("specifying resource version is not allowed when using continue")
    return position if position.revision > 0 else position._replace(revision=newest)


def requested_revision(store: Store, request: Request, *, is_exact: bool = False) -> int:
    text = request.query.get("resourceVersion") or "0"
    is_number = text.isascii() and text.isdigit()
    if not is_number or len(text) > 20 or int(text) >= 2**64:
        reason = "value out of range" if is_number else "invalid syntax"
        error = field.invalid("resourceVersion", text, f"strconv.ParseUint: parsing {field.quote(text)}: {reason}")
        is_list = request.verb not in ("get", "watch")
        raise BadRequest(f"invalid resource version: {error}") if is_list else StatusError(str(error))
    if int(text) > store.revision and request.verb != "watch":
        raise _too_large(int(text), store.revision, retry=not is_exact)
    return int(text)


def _too_large(requested: int, current: int, *, retry: bool) -> StatusError:
    cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
    message = f"Timeout: Too large resource version: {requested}, current: {current}"
    details: Object = {"causes": [cause]} | ({"retryAfterSeconds": 1} if retry else {})
    return StatusError.from_status({"code": 504, "reason": "Timeout", "message": message, "details": details})
