from fakecp.api import field, meta
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.kinds.authorization.subject_access_review import SubjectAccessReviewStrategy


class LocalSubjectAccessReviewStrategy(SubjectAccessReviewStrategy):
    def validate(self, obj: Object) -> Errors:
        yield from super().validate(obj)
        attributes, url = obj["spec"].get("resourceAttributes"), obj["spec"].get("nonResourceAttributes")
        if attributes is not None and (namespace := attributes.get("namespace", "")) != meta.namespace(obj):
            yield field.invalid("spec.resourceAttributes.namespace", namespace, "must match metadata.namespace")
        if url is not None:
            shown = {"Path": url.get("path", ""), "Verb": url.get("verb", "")}
            yield field.invalid("spec.nonResourceAttributes", shown, "disallowed on this kind of request")


STRATEGY = LocalSubjectAccessReviewStrategy()
