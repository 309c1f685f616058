from collections.abc import Iterable

from fakecp.api.meta import Object
from fakecp.registry.handlers.apiregistration import local
from fakecp.registry.request import Request, Single
from fakecp.registry.service_warnings import NamesServices
from fakecp.storage.record import Record


class ApiServices(NamesServices):
    def services(self, obj: Object) -> Iterable[Object]:
        is_remote = "service" in obj["spec"] and not self.backend.api_services.has_stand_in(obj)
        return [obj["spec"]["service"]] if is_remote else []

    async def commit(
        self, request: Request, obj: Object, current: Record | None, *, deleted: bool = False, code: int = 200
    ) -> Single:
        reply = await super().commit(request, obj, current, deleted=deleted, code=code)
        if not request.dry_run:
            local.register(self.backend, obj["spec"].get("group", ""))
        return reply


HANDLER = ApiServices
