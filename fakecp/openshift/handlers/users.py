from fakecp.registry.request import Reply, Request, Single
from fakecp.registry.stored import Stored


class Users(Stored):
    """The name `~` is whoever asks, with the groups that they were authenticated with."""

    async def get(self, request: Request) -> Reply:
        if request.name != "~":
            return await super().get(request)
        request.name = request.user.name
        stored = await self.find(request)
        header = {"kind": request.resource.kind, "apiVersion": request.resource.api_version}
        user = stored.object if stored else header | {"metadata": {"name": request.name}}
        return Single(user | {"groups": sorted(request.user.groups)})


HANDLER = Users
