"""Who may use a security context constraint. Admission asks this, and so do the labels of pod security."""

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.api.resources import SCCS
from fakecp.api.users import Access, Authorizer, User


def is_listed(user: User, scc: Object) -> bool:
    return user.name in (scc.get("users") or ()) or not set(user.groups).isdisjoint(scc.get("groups") or ())


def may_use(authorizer: Authorizer, user: User, scc: Object, namespace: str) -> bool:
    use = Access(user, "use", SCCS.group, SCCS.plural, namespace, meta.name(scc))
    return is_listed(user, scc) or authorizer.allows(use)
