from collections.abc import Iterable

from fakecp.api.meta import Object
from fakecp.registry.service_warnings import NamesServices


class ApiServices(NamesServices):
    def services(self, obj: Object) -> Iterable[Object]:
        is_remote = "service" in obj["spec"] and not self.backend.api_services.has_stand_in(obj)
        return [obj["spec"]["service"]] if is_remote else []


HANDLER = ApiServices
