"""The request log as a story and a report show it."""

from collections.abc import Iterable

from fakecp.api.meta import Object
from fakecp.control.explain import refusals
from fakecp.control.explain.naming import LATEST, Ref
from fakecp.control.explain.view import View
from fakecp.gocompat import times
from fakecp.server.traffic import Exchange

_JOURNALLED = (400, 403, 422)


def is_refused(exchange: Exchange) -> bool:
    """Looking for what is not there yet is how every operator begins."""
    return not 0 < exchange.code < 400 and (exchange.access.verb, exchange.code) != ("get", 404)


def refused_writes(view: View) -> dict[Ref, list[Object]]:
    """By name, those that the journal lacks: conflicts, denials by RBAC, and injected faults."""
    found: dict[Ref, list[Exchange]] = {}
    for each in view.plane.traffic.log:
        unjournalled = each.code not in (*_JOURNALLED, 404) or refusals.is_by_rbac(each)
        if each.access.verb in refusals.WRITES and is_refused(each) and unjournalled and (ref := _target(view, each)):
            found.setdefault(ref, []).append(each)
    return {ref: folded(view, exchanges) for ref, exchanges in found.items()}


def folded(view: View, exchanges: Iterable[Exchange]) -> list[Object]:
    """A request that is repeated at once takes one entry."""
    entries: list[Object] = []
    for exchange in exchanges:
        entry = _entry(view, exchange)
        if entries and all(entry[name] == entries[-1][name] for name in ("user", "request", "code")):
            entry["count"] += entries.pop()["count"]
        entries.append(entry)
    return entries


def _target(view: View, exchange: Exchange) -> Ref | None:
    access = exchange.access
    served = view.kinds.get(".".join(filter(None, (access.resource, access.group))))
    if served is None or not access.name:
        return None
    return Ref(served.resource.kind, access.namespace if served.resource.namespaced else "", access.name, LATEST)


def _entry(view: View, exchange: Exchange) -> Object:
    access, target = exchange.access, _target(view, exchange)
    resource = "/".join(filter(None, (access.resource, access.subresource)))
    where = "/".join(filter(None, (access.namespace, access.name)))
    # Such a message may quote values that were never stored. The object's story has it without them.
    may_quote = access.verb in refusals.WRITES and exchange.code in (*_JOURNALLED, 500)
    return {
        "time": times.micro_timestamp(exchange.at),
        "user": access.user.name,
        "request": f"{access.verb} {resource} {where}".strip(),
        "code": exchange.code,
        "alarming": is_refused(exchange),
        "message": "" if may_quote and not refusals.is_by_rbac(exchange) else exchange.message,
        "count": 1,
        "id": target.id if target else "",
    }
