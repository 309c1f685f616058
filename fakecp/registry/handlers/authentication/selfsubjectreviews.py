from fakecp.api import users
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing


class SelfSubjectReviews(Reviewing):
    def answer(self, request: Request, review: Object) -> Object:
        return {
            "metadata": {"creationTimestamp": self.backend.clock.timestamp()},
            "status": {"userInfo": users.user_info(request.user)},
        }


HANDLER = SelfSubjectReviews
