import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from starlette.requests import Request
from starlette.routing import BaseRoute

from fakecp.api.errors import BadRequest, NotFound
from fakecp.api.meta import Object
from fakecp.control.plane import ControlPlane
from fakecp.files.settings import Settings, camel_case
from fakecp.server import control
from fakecp.server.faults import Fault, Match


@dataclass(frozen=True)
class AskedMatch(Settings, Match):
    pass


@dataclass(frozen=True)
class AskedFault(Settings, Fault):
    pass


class Faults:
    """The control API's routes for making requests and watches fail."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane

    def routes(self) -> Iterable[BaseRoute]:
        yield control.route("POST", "faults", self._add)
        yield control.route("GET", "faults", self._list)
        yield control.route("DELETE", "faults", self._clear)
        yield control.route("DELETE", "faults/{id:int}", self._remove)
        yield control.route("POST", "watches/close", self._close_watches)
        yield control.route("POST", "compact", self._compact)

    async def _add(self, request: Request) -> Object:
        fault = await control.body_as(AskedFault, request)
        self._check_resource(fault)
        return self._describe(self.plane.traffic.faults.add(fault, self.plane.store.revision))

    async def _list(self, request: Request) -> list[Object]:
        return [self._describe(identifier) for identifier in self.plane.traffic.faults.armed]

    async def _clear(self, request: Request) -> None:
        faults = self.plane.traffic.faults
        faults.remove(*faults.armed)

    async def _remove(self, request: Request) -> Object:
        identifier, armed = request.path_params["id"], self.plane.traffic.faults.armed
        if identifier not in armed:
            raise NotFound(f"there is no fault {identifier}")
        last = self._describe(identifier)
        self.plane.traffic.faults.remove(identifier)
        return last

    async def _close_watches(self, request: Request) -> Object:
        match = await control.body_as(AskedMatch, request)
        self._check_resource(match)
        return {"closed": self.plane.traffic.close_watches(match)}

    async def _compact(self, request: Request) -> Object:
        self.plane.store.forget_history()
        return {"closed": self.plane.traffic.close_watches(Match())}

    def _describe(self, identifier: int) -> Object:
        armed = self.plane.traffic.faults.armed[identifier]
        given = {camel_case(name): value for name, value in dataclasses.asdict(armed.fault).items() if value}
        return {"id": identifier, **given, "hits": armed.hits}

    def _check_resource(self, match: Match) -> None:
        """A misspelt resource would never match, and the test would pass without its fault."""
        if not match.resource:
            return
        wanted, _, subresource = match.resource.partition("/")
        catalog = self.plane.catalog
        for group, versions in catalog.groups().items():
            for served in (served for version in versions for served in catalog.in_version(group, version)):
                named = wanted in (served.resource.plural, served.resource.name)
                if named and subresource in ("", *served.subresources):
                    return
        raise BadRequest(f"no resource is called {match.resource!r}; give its plural, as in pods or pods/status")
