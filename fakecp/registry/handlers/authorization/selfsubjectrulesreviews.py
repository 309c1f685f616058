from fakecp.api import field
from fakecp.api.errors import BadRequest
from fakecp.api.meta import Object
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing


class RulesReviews(Reviewing):
    def check(self, request: Request, review: Object) -> None:
        if "namespace" not in review["spec"]:
            raise BadRequest("no namespace on request")

    def answer(self, request: Request, review: Object) -> Object:
        authorizer, whose = self.backend.authorizer, (request.user, review["spec"]["namespace"])
        held = authorizer.rules_of(*whose)
        status: Object = {
            "resourceRules": [rule for rule in held if "resources" in rule] or None,
            "nonResourceRules": [rule for rule in held if "nonResourceURLs" in rule] or None,
            "incomplete": False,
        }
        if missing := authorizer.missing_roles(*whose):
            status["evaluationError"] = field.aggregate(missing)
        return {"metadata": {}, "spec": {}, "status": status}


HANDLER = RulesReviews
