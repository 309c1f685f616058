from fakecp.api import users
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.auth.account_tokens import InvalidToken
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing


class TokenReviews(Reviewing):
    def check(self, request: Request, review: Object) -> None:
        if "token" not in review["spec"]:
            raise BadRequest("token is required for TokenReview in authentication")

    def answer(self, request: Request, review: Object) -> Object:
        spec, authenticator = review["spec"], self.backend.authenticator
        wanted = spec.get("audiences", authenticator.accounts.api_audiences)
        try:
            user, audiences = authenticator.review(spec["token"], wanted)
        except InvalidToken as error:
            return {"status": {"user": {}, "error": str(error)}}
        return {"status": {"authenticated": True, "user": users.user_info(user), "audiences": audiences}}


HANDLER = TokenReviews
