from fakecp.api import users
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.auth.account_tokens import API_AUDIENCES, InvalidToken
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing


class TokenReviews(Reviewing):
    def check(self, request: Request, review: Object) -> None:
        if "token" not in review["spec"]:
            raise BadRequest("token is required for TokenReview in authentication")

    def answer(self, request: Request, review: Object) -> Object:
        spec = review["spec"]
        try:
            user, audiences = self.backend.authenticator.review(spec["token"], spec.get("audiences", API_AUDIENCES))
        except InvalidToken as error:
            return {"status": {"user": {}, "error": str(error)}}
        return {"status": {"authenticated": True, "user": users.user_info(user), "audiences": audiences}}


HANDLER = TokenReviews
