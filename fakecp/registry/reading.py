"""Get, list and watch for stored resources."""

import base64
import bisect

import orjson

from fakecp.api import field, meta
from fakecp.api.errors import BadRequest, Expired, NotFound, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.registry import options
from fakecp.registry.handler import Handler
from fakecp.registry.request import Events, Listing, Reply, Request, Single
from fakecp.registry.selection import Selection
from fakecp.registry.watching import Watcher
from fakecp.storage.store import Record

CONTINUE_EXPIRED = (
    "The provided continue parameter is too old to display a consistent list result. "
    "You can start a new list without the continue parameter."
)


class Reading(Handler):
    async def find(self, request: Request) -> Record | None:
        """The object that the request names, in the version that it asks for."""
        record = self.backend.store.collection(request.served.collection).get(request.key)
        return record and (await request.served.conversion.to_served([record]))[0]

    async def require(self, request: Request) -> Record:
        record = await self.find(request)
        if record is None:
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
        revision, after = self._starting_point(request, limit)
        try:
            stored = self.backend.store.list_at(revision, request.served.collection, request.namespace)
        except Expired:
            raise Expired(
                CONTINUE_EXPIRED if after else "The resourceVersion for the provided list is too old."
            ) from None
        if after:
            stored = stored[bisect.bisect_right(stored, after, key=lambda record: meta.key(record.object)) :]
        records = selection.among(await request.served.conversion.to_served(stored))
        metadata: Object = {"resourceVersion": str(revision)}
        if 0 < limit < len(records):
            metadata["continue"] = _continue_token(revision, meta.key(records[limit - 1].object))
            if selection.is_everything:
                metadata["remainingItemCount"] = len(records) - limit
            records = records[:limit]
        return Listing(records, metadata)

    async def watch(self, request: Request) -> Reply:
        selection = Selection(request)
        options.check_list(request)
        return Events(Watcher(self.backend.store, request, selection, self._requested_revision(request)).batches())

    def _starting_point(self, request: Request, limit: int) -> tuple[int, ObjectKey | None]:
        requested = self._requested_revision(request)
        if token := request.query.get("continue"):
            if requested:
                raise BadRequest("specifying resource version is not allowed when using continue")
            return _read_continue_token(token)
        match = request.query.get("resourceVersionMatch")
        exact = requested and (match == "Exact" or (not match and limit))
        return requested if exact else self.backend.store.revision, None

    def _requested_revision(self, request: Request) -> int:
        text = request.query.get("resourceVersion") or "0"
        if not (text.isascii() and text.isdigit() and len(text) < 20):
            problem = f"strconv.ParseUint: parsing {field.quote(text)}: invalid syntax"
            raise BadRequest(f"invalid resource version: {field.invalid('resourceVersion', text, problem)}")
        if int(text) > self.backend.store.revision and request.verb != "watch":
            raise _too_large(int(text), self.backend.store.revision)
        return int(text)


def _too_large(requested: int, current: int) -> StatusError:
    cause = {"reason": "ResourceVersionTooLarge", "message": "Too large resource version"}
    message = f"Timeout: Too large resource version: {requested}, current: {current}"
    details = {"causes": [cause], "retryAfterSeconds": 1}
    return StatusError.from_status({"code": 504, "reason": "Timeout", "message": message, "details": details})


def _continue_token(revision: int, last: ObjectKey) -> str:
    return base64.urlsafe_b64encode(orjson.dumps([revision, *last])).decode().rstrip("=")


def _read_continue_token(token: str) -> tuple[int, ObjectKey]:
    try:
        revision, namespace, name = orjson.loads(base64.urlsafe_b64decode(token + "=="))
        return int(revision), ObjectKey(str(namespace), str(name))
    except (ValueError, TypeError) as error:
        raise BadRequest(f"invalid continue token: continue key is not valid: {error}") from None
