"""Refused requests as causes: an owner's children that cannot be written, and what RBAC denies its operator."""

import re
from collections.abc import Iterator
from functools import cached_property

from fakecp.api import meta, users
from fakecp.api.meta import Object
from fakecp.api.users import Access
from fakecp.control.explain.naming import Ref
from fakecp.control.explain.trouble import Cause
from fakecp.control.explain.view import View
from fakecp.sdk import journal
from fakecp.sdk.journal import Decision
from fakecp.server.traffic import Exchange

WRITES = ("create", "update", "patch", "delete", "deletecollection")
_BY_RBAC = re.compile(r'forbidden: User "[^"]*" cannot |is attempting to grant RBAC permissions')
_REFUSER = (
    (re.compile(r"(?:exceeded|failed) quota: ([^,:]+)[,:] (.*)", re.S), "quota {}"),
    (re.compile(r'admission webhook "([^"]+)" denied the request:? (.*)', re.S), "the webhook {}"),
    (re.compile(r"ValidatingAdmissionPolicy '([^']+)' .*?denied request: (.*)", re.S), "the policy {}"),
)


def is_by_rbac(exchange: Exchange) -> bool:
    return exchange.code == 403 and _BY_RBAC.search(exchange.message) is not None


def by_whom(decision: Decision) -> str:
    """As in `by quota compute (requested: ...)`."""
    message = " ".join(decision.summary.partition(f"{decision.details['user']}: ")[2].split())
    for pattern, refuser in _REFUSER:
        if found := pattern.search(message):
            return f"by {refuser.format(found[1])} ({found[2]})"
    plugin = decision.details["plugin"]
    return f"by {plugin} ({message.partition(' is forbidden: ')[2] or message})"


class Refusals:
    def __init__(self, view: View) -> None:
        self._view = view

    def of_children(self, owner: Ref) -> Iterator[Cause]:
        """Those that no later write has made good, the latest first."""
        for decision in reversed(self._standing.get(owner.uid, {}).values()):
            ref = Ref.about(decision)
            what = f"its {ref.kind.lower()}s are" if ref.name.endswith("-") else f"its {ref.short} is"
            yield Cause(f"{f'a change of its {ref.short} is' if ref.uid else what} refused {by_whom(decision)}", ref)

    def by_owner(self, owner: Ref) -> list[Ref]:
        """The children that were refused and so do not exist."""
        return [ref for ref in self._standing.get(owner.uid, ()) if not ref.uid]

    def of_operators(self, ref: Ref, *, blocking: bool) -> Iterator[Cause]:
        """An operator is a client that watches the kind, or a service account that has asked for it.

        A denied write or a denial of the kind itself is taken to block it. Operators get by without much else.
        """
        resource = self._view.served[ref].resource
        kind = (resource.group, resource.plural)
        for exchange in self._denied:
            access = exchange.access
            blocks = access.verb in WRITES and access.resource != "events"
            is_own = (access.group, access.resource) == kind
            if (
                blocking == (blocks or is_own)
                and access.user.name in self._operators.get(kind, ())
                and (not ref.namespace or access.namespace in ("", ref.namespace))
                and not (is_own and access.name not in ("", ref.name))
            ):
                yield _denial("its operator", exchange)

    def of_account(self, pod: Object) -> Iterator[Cause]:
        account = users.service_account(meta.namespace(pod), pod["spec"].get("serviceAccountName", "")).name
        return (_denial("its account", each) for each in self._denied if each.access.user.name == account)

    def has_operator(self, ref: Ref) -> bool:
        resource = self._view.served[ref].resource
        return (resource.group, resource.plural) in self._operators

    @cached_property
    def _standing(self) -> dict[str, dict[Ref, Decision]]:
        found: dict[str, dict[Ref, Decision]] = {}
        view = self._view
        for decision in view.plane.journal.decisions:
            if decision.action == "refused" and "owners" in (details := decision.details):
                for owner in details["owners"]:
                    found.setdefault(owner, {}).pop(Ref.about(decision), None)
                    found[owner][Ref.about(decision)] = decision
            elif decision.action == "admitted" and found and (pod := view.by_uid.get(decision.uid)):
                attempt = Ref(decision.kind, decision.namespace, pod["metadata"].get("generateName", ""), "")
                found.get(meta.controller_uid(pod) or "", {}).pop(attempt, None)
        return {
            owner: {ref: each for ref, each in refused.items() if self._is_unchanged(ref, each, owner)}
            for owner, refused in found.items()
        }

    def _is_unchanged(self, ref: Ref, decision: Decision, owner: str) -> bool:
        if ref.uid:
            return (
                ref in self._view.objects
                and journal.spec_version(self._view.objects[ref]) == decision.details["version"]
            )
        siblings = (each for each in self._view.children(ref._replace(uid=owner)) if each["kind"] == ref.kind)
        # For pods, the journal tells whether one under a generated name came later.
        names = ("name",) if ref.kind == "Pod" else ("name", "generateName")
        return not any(each["metadata"].get(name) == ref.name for each in siblings for name in names)

    @cached_property
    def _denied(self) -> list[Exchange]:
        """The latest first, and only what has been neither granted nor done since."""
        plane = self._view.plane
        last: dict[tuple[str, ...], Exchange] = {}
        for exchange in reversed(plane.traffic.log):
            last.setdefault(_asked(exchange.access), exchange)
        denied = (each for each in last.values() if is_by_rbac(each))
        return [each for each in denied if "to grant" in each.message or not plane.authorizer.allows(each.access)]

    @cached_property
    def _operators(self) -> dict[tuple[str, str], set[str]]:
        traffic = self._view.plane.traffic
        found: dict[tuple[str, str], set[str]] = {}
        for user, needs in traffic.needs.items():
            for need in needs:
                found.setdefault((need.group, need.resource), set()).add(user)
        for access in (each.access for each in traffic.log if each.access.verb == "watch"):
            found.setdefault((access.group, access.resource), set()).add(access.user.name)
        return found


def _asked(access: Access) -> tuple[str, ...]:
    return access.user.name, access.verb, access.group, access.resource, access.subresource, access.namespace


def _denial(who: str, exchange: Exchange) -> Cause:
    access = exchange.access
    resource = ".".join(filter(None, (access.resource, access.group))) + (
        access.subresource and f"/{access.subresource}"
    )
    user = access.user.name.removeprefix(users.SERVICE_ACCOUNT_PREFIX)
    escalation = ", as that would grant rights that it lacks" if "to grant" in exchange.message else ""
    where = access.namespace and f" in {access.namespace}"
    return Cause(f"RBAC does not let {who} {user} {access.verb} {resource}{where}{escalation}")
