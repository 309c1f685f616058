from fakecp.api.meta import Object
from fakecp.api.users import User
from fakecp.registry.handlers.admissionregistration.parameters import ParameterGuard, described


class Policies(ParameterGuard):
    guarded = ("paramKind",)

    def refusal(self, user: User, spec: Object) -> str:
        wanted = spec["paramKind"]
        if self.may(user, "get", self.served_as(wanted), "*", "*"):
            return ""
        kind = f"(kind={wanted.get('kind', '')}, apiVersion={wanted.get('apiVersion', '')})"
        return f'{described(user)} must have "get" permission on all objects of the referenced paramKind {kind}'


HANDLER = Policies
