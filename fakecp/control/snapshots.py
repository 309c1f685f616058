from collections.abc import Iterable

import orjson
from starlette.requests import Request
from starlette.routing import BaseRoute

from fakecp.api.errors import BadRequest, NotFound, UsageError
from fakecp.api.meta import Object
from fakecp.control import dumps, large_bodies
from fakecp.control.checkpoint import Checkpoint
from fakecp.control.plane import ControlPlane
from fakecp.control.steering import SETTLE_TIMEOUT_SECONDS
from fakecp.server import control

MAX_SNAPSHOTS = 100
MAX_DUMP_BYTES = 1 << 30


class Snapshots:
    """The control API's routes for states to come back to, and for taking a cluster out and bringing one in."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane
        self._saved: dict[str, Checkpoint] = {}

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("GET", "snapshots", self._list)
        yield control.route("POST", "snapshots/{name}", self._save)
        yield control.route("POST", "snapshots/{name}/restore", self._restore)
        yield control.route("DELETE", "snapshots/{name}", self._delete)
        yield control.route("GET", "export", self._export)
        yield control.route("POST", "load", self._load)

    async def _list(self, request: Request) -> list[str]:
        return sorted(self._saved)

    async def _save(self, request: Request) -> None:
        name = request.path_params["name"]
        async with self.plane.steering:
            if name not in self._saved and len(self._saved) >= MAX_SNAPSHOTS:
                raise BadRequest(f"there may be {MAX_SNAPSHOTS} snapshots at most: delete one")
            await self.plane.manager.settle(SETTLE_TIMEOUT_SECONDS)
            if name in self._saved:
                self._saved[name].discard()
            self._saved[name] = self.plane.checkpoint()

    async def _restore(self, request: Request) -> None:
        async with self.plane.steering:
            await self.plane.restore(self.named(request.path_params["name"]), SETTLE_TIMEOUT_SECONDS)

    async def _delete(self, request: Request) -> None:
        self.named(request.path_params["name"]).discard()
        del self._saved[request.path_params["name"]]

    async def _export(self, request: Request) -> Object:
        return {"apiVersion": "v1", "kind": "List", "items": dumps.export(self.plane)}

    async def _load(self, request: Request) -> Object:
        from fakecp.files import yaml_text

        body = await large_bodies.read(request, MAX_DUMP_BYTES, "a dump")
        async with self.plane.steering:
            try:
                objects = list(yaml_text.manifests([orjson.loads(body)]))
                made_up = await dumps.load(self.plane, objects)
            except (UsageError, ValueError) as error:
                raise BadRequest(str(error)) from None
            await self.plane.manager.settle(None)
        return {"loaded": len(objects), "madeUp": made_up}

    def named(self, name: str) -> Checkpoint:
        if name not in self._saved:
            raise NotFound(f"there is no snapshot {name!r}; these exist: {', '.join(sorted(self._saved)) or 'none'}")
        return self._saved[name]
