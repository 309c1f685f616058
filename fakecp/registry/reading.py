"""Get, list and watch for stored resources."""

from collections.abc import Sequence

from fakecp.api import field, names
from fakecp.api.errors import BadRequest, Expired, NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.registry import options, paging
from fakecp.registry.handler import Handler
from fakecp.registry.paging import Position
from fakecp.registry.request import Events, Listing, Reply, Request, Single
from fakecp.registry.selection import Selection
from fakecp.registry.watching import Watcher
from fakecp.storage.store import Record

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


class Reading(Handler):
    async def find(self, request: Request) -> Record | None:
        """The object that the request names, in the version that it asks for."""
        record = self.backend.store.collection(request.served.collection).get(request.key)
        return record and (await request.served.conversion.to_served([record]))[0]

    async def require(self, request: Request) -> Record:
        record = await self.find(request)
        if record is None:
            if problems := names.path_segment(request.name):
                raise BadRequest(f"Name parameter invalid: {field.quote(request.name)}: {';'.join(problems)}")
            raise NotFound.of(request.resource, request.name)
        return record

    async def get(self, request: Request) -> Reply:
        self._requested_revision(request)
        record = await self.require(request)
        return Single(record.object, raw=record.raw)

    async def list(self, request: Request) -> Listing:
        selection = Selection(request)
        options.check_list(request)
        limit = max(options.integer(request.query, "limit") or 0, 0)
        if request.query.get("resourceVersion") == "0":
            limit = 0
        position = self._starting_point(request, limit)
        stored = await request.served.conversion.to_served(self._candidates(request, selection, position))
        return Listing(*paging.page(stored, selection, position, limit))

    def _candidates(self, request: Request, selection: Selection, position: Position) -> Sequence[Record]:
        store, collection = self.backend.store, request.served.collection
        is_single = selection.name and (selection.namespace or not request.resource.namespaced)
        if is_single and position.revision == store.revision:
            record = store.collection(collection).get(ObjectKey(selection.namespace, selection.name))
            return [record] if record else []
        try:
            return store.list_at(position.revision, collection, selection.namespace)
        except Expired:
            too_old = Expired("The resourceVersion for the provided list is too old.")
            raise ContinueExpired(position) if position.start else too_old from None

    async def watch(self, request: Request) -> Reply:
        selection = Selection(request)
        options.check_list(request)
        return Events(Watcher(self.backend, request, selection, self._requested_revision(request)).batches())

    def _starting_point(self, request: Request, limit: int) -> Position:
        match, newest = request.query.get("resourceVersionMatch"), self.backend.store.revision
        is_exact = match == "Exact" or (not match and limit > 0)
        requested = self._requested_revision(request, is_exact=is_exact)
        if not (token := request.query.get("continue")):
            return Position(requested if requested and is_exact else newest)
        if requested:
            raise BadRequest("specifying resource version is not allowed when using continue")
        position = Position.parse(token)
        return position if position.revision > 0 else position._replace(revision=newest)

    def _requested_revision(self, request: Request, *, is_exact: bool = False) -> int:
        text = request.query.get("resourceVersion") or "0"
        is_number = text.isascii() and text.isdigit()
        if not is_number or len(text) > 20 or int(text) >= 2**64:
            reason = "value out of range" if is_number else "invalid syntax"
            error = field.invalid("resourceVersion", text, f"strconv.ParseUint: parsing {field.quote(text)}: {reason}")
            is_list = request.verb not in ("get", "watch")
            raise BadRequest(f"invalid resource version: {error}") if is_list else StatusError(str(error))
        if int(text) > self.backend.store.revision and request.verb != "watch":
            raise _too_large(int(text), self.backend.store.revision, retry=not is_exact)
        return int(text)


def _too_large(requested: int, current: int, *, retry: bool) -> StatusError:
    cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
    message = f"Timeout: Too large resource version: {requested}, current: {current}"
    details: Object = {"causes": [cause]} | ({"retryAfterSeconds": 1} if retry else {})
    return StatusError.from_status({"code": 504, "reason": "Timeout", "message": message, "details": details})
