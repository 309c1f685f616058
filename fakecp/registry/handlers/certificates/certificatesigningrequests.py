from fakecp.api import conditions, meta, users
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.registry.stored import Stored


class CertificateSigningRequests(Stored):
    """The server says who asked, and when a condition was set."""

    def prepare_create(self, request: Request, obj: Object) -> None:
        meta.carry_over(users.user_info(request.user), obj["spec"], "username", "uid", "groups", "extra")
        super().prepare_create(request, obj)

    def prepare_update(self, request: Request, new: Object, old: Object) -> None:
        now = self.backend.clock.timestamp()
        earlier = {(c["type"], c["status"]): c["lastTransitionTime"] for c in conditions.of(old)}
        for condition in conditions.of(new):
            condition["lastUpdateTime"] = condition["lastUpdateTime"] or now
            since = earlier.get((condition["type"], condition["status"]), now)
            condition["lastTransitionTime"] = condition["lastTransitionTime"] or since
        super().prepare_update(request, new, old)


HANDLER = CertificateSigningRequests
