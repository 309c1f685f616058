"""A policy can tell what its parameters hold, so whoever points one at an object must be allowed to read that."""

from fakecp.api import field
from fakecp.api.field import FieldError
from fakecp.api.meta import Object
from fakecp.api.users import Access, User
from fakecp.registry import writing
from fakecp.registry.request import Request
from fakecp.registry.served import Served
from fakecp.registry.stored import Stored


class ParameterGuard(Stored):
    guarded: tuple[str, ...]
    """The fields of the spec that choose the parameters. The first is blamed."""

    def refusal(self, user: User, spec: Object) -> str:
        raise NotImplementedError

    def prepare_create(self, request: Request, obj: Object) -> None:
        super().prepare_create(request, obj)
        if (problem := self._problem(request, obj)) and not any(request.served.strategy.validate(obj)):
            writing.refuse_invalid(request, [problem])

    def check_update(self, request: Request, new: Object, old: Object) -> None:
        super().check_update(request, new, old)
        if any(new["spec"].get(name) != old["spec"].get(name) for name in self.guarded):
            writing.refuse_invalid(request, filter(None, [self._problem(request, new)]))

    def served_as(self, param_kind: Object) -> Served | None:
        return self.backend.catalog.find_kind(param_kind.get("apiVersion", ""), param_kind.get("kind", ""))

    def may(self, user: User, verb: str, served: Served | None, namespace: str, name: str) -> bool:
        """A kind that is not served may be any."""
        group, plural = (served.resource.group, served.resource.plural) if served else ("*", "*")
        return self.backend.authorizer.allows(Access(user, verb, group, plural, namespace, name))

    def _problem(self, request: Request, obj: Object) -> FieldError | None:
        refusal = self.guarded[0] in obj["spec"] and self.refusal(request.user, obj["spec"])
        return field.forbidden(f"spec.{self.guarded[0]}", refusal) if refusal else None


def described(user: User) -> str:
    extra = " ".join(f"{name}:[{' '.join(values)}]" for name, values in sorted(user.extra.items()))
    return f"user &{{{user.name} {user.uid} [{' '.join(user.groups)}] map[{extra}]}}"
