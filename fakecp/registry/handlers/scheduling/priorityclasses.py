from fakecp.api.errors import Forbidden
from fakecp.kinds.scheduling import priority_class
from fakecp.registry.options import DeleteOptions
from fakecp.registry.request import Request, Single
from fakecp.registry.stored import Stored


class PriorityClasses(Stored):
    async def remove(self, request: Request, how: DeleteOptions) -> Single:
        if request.name in priority_class.SYSTEM_CLASSES:
            why = "this is a system priority class and cannot be deleted"
            raise Forbidden.of(request.resource, request.name, why)
        return await super().remove(request, how)


HANDLER = PriorityClasses
