from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.authorization.self_subject_access_review import SelfSubjectAccessReviewStrategy


class SubjectAccessReviewStrategy(SelfSubjectAccessReviewStrategy):
    def validate_subject(self, spec: Object) -> Errors:
        if "user" not in spec and "groups" not in spec:
            yield field.invalid("spec.user", "", "at least one of user or group must be specified")


STRATEGY = SubjectAccessReviewStrategy()
