from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy


class SubjectAccessReviewStrategy(Strategy):
    def validate(self, obj: Object) -> Errors:
        if not obj["verb"]:
            yield field.required("verb")
        if not obj["resource"] and not obj["isNonResourceURL"]:
            yield field.required("resource")


STRATEGY = SubjectAccessReviewStrategy()
