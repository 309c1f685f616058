from collections.abc import Iterator

from fakecp.api import field_selectors, labels, meta
from fakecp.api.errors import Invalid
from fakecp.api.meta import Object
from fakecp.api.users import Access, User
from fakecp.registry.request import Request
from fakecp.registry.reviewing import Reviewing

_ATTRIBUTES = ("verb", "group", "resource", "namespace", "name", "subresource")


class AccessReviews(Reviewing):
    """Serves the plain, the local and the self review, which differ only in their validation."""

    def check(self, request: Request, review: Object) -> None:
        if problems := list(request.served.strategy.validate(review)):
            raise Invalid.of(request.resource.group, "", "", problems)

    def answer(self, request: Request, review: Object) -> Object:
        spec, authorizer = review["spec"], self.backend.authorizer
        is_self = request.resource.kind == "SelfSubjectAccessReview"
        user = request.user if is_self else User(spec.get("user", ""), tuple(spec.get("groups", ())))
        if (attributes := spec.get("resourceAttributes")) is not None:
            access = Access(user, *(attributes.get(name, "") for name in _ATTRIBUTES))
        else:
            url = spec["nonResourceAttributes"]
            # An Access without a path is one on a resource; a blank matches the same rules as an empty path.
            access = Access(user, url.get("verb", ""), path=url.get("path", " "))
        status: Object = {"allowed": authorizer.allows(access)}
        meta.put(status, "reason", authorizer.reason(access))
        meta.put(status, "evaluationError", "; ".join(_selector_problems(attributes or {})))
        return {"status": status}


def _selector_problems(attributes: Object) -> Iterator[str]:
    """RBAC pays selectors no heed, but upstream says when it could not read one."""
    for name, parse, is_readable in (
        ("fieldSelector", field_selectors.parse, _is_field_requirement),
        ("labelSelector", labels.parse, _is_label_requirement),
    ):
        selector = attributes.get(name, {})
        try:
            parse(selector.get("rawSelector", ""))
        except ValueError:
            yield f"spec.resourceAttributes.{name} ignored due to parse error"
        if not all(readable := list(map(is_readable, selector.get("requirements", ())))):
            yield f"spec.resourceAttributes.{name} {'partially ' if any(readable) else ''}ignored due to parse error"


def _is_field_requirement(requirement: Object) -> bool:
    return requirement["operator"] in ("In", "NotIn") and len(requirement.get("values", ())) == 1


def _is_label_requirement(requirement: Object) -> bool:
    return requirement["operator"] in ("In", "NotIn", "Exists", "DoesNotExist")


HANDLER = AccessReviews
