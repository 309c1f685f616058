import dataclasses

from fakecp.api import meta
from fakecp.registry import bodies, options
from fakecp.registry.handlers.core.pods_binding import Binding
from fakecp.registry.request import Reply, Request
from fakecp.sdk.admission import Operation


class Bindings(Binding):
    """The older route to a pod's `binding`, where only the body names the pod."""

    async def create(self, request: Request) -> Reply:
        options.check_write(request)
        binding, pods = bodies.resource_body(request), self.backend.catalog.find("", "v1", "pods")
        assert pods is not None
        of_pod = dataclasses.replace(request, served=pods, name=meta.name(binding), subresource="binding")
        return await self.bind(of_pod, request.for_admission(Operation.CREATE, binding, {}))


HANDLER = Bindings
