"""The status that the API server gives a CRD: which names it may use, and whether it is served."""

from collections.abc import Iterable

from fakecp.api import conditions, field, meta
from fakecp.api.conditions import Condition
from fakecp.api.meta import Object
from fakecp.calls import webhooks
from fakecp.kinds.apiextensions import approval

_RESOURCE_NAMES = ("plural", "singular", "shortNames")
_KINDS = ("kind", "listKind")


def condition(kind: str, holds: bool, reason: str, message: str) -> Condition:
    return {"type": kind, "status": str(holds), "reason": reason, "message": message}


def status(crd: Object, others: Iterable[Object], now: str) -> Object:
    """`others` are the other CRDs of its group."""
    current: Object = crd["status"]
    accepted, found = current["acceptedNames"], conditions.of(crd)
    if accepted != crd["spec"]["names"]:
        accepted, verdict = _accept(crd["spec"]["names"], accepted, [o["status"]["acceptedNames"] for o in others])
        found = conditions.updated(found, verdict, now)
    if not conditions.is_true(crd, "Established"):
        found = conditions.updated(found, _established(crd, accepted), now)
    if approved := approval.condition(crd):
        found = conditions.updated(found, approved, now)
    return current | {"acceptedNames": accepted, "conditions": found}


def established(crd: Object, now: str) -> Object:
    """A trusted CRD as it would be stored, without the cost of checking it."""
    spec = crd["spec"]
    names = {"singular": spec["names"]["kind"].lower(), "listKind": f"{spec['names']['kind']}List"} | spec["names"]
    stored = [version["name"] for version in spec["versions"] if version["storage"]]
    fresh = meta.with_metadata(crd, generation=1) | {
        "spec": {"conversion": {"strategy": "None"}} | spec | {"names": names},
        "status": {"acceptedNames": {}, "storedVersions": stored},
    }
    return fresh | {"status": status(fresh, (), now)}


def has_usable_authority(crd: Object) -> bool:
    bundle = meta.dig(crd, "spec", "conversion", "webhook", "clientConfig", "caBundle")
    return not bundle or webhooks.is_usable_bundle(bundle)


def _established(crd: Object, accepted: Object) -> Condition:
    if accepted != crd["spec"]["names"]:
        return condition("Established", False, "NotAccepted", "not all names are accepted")
    if not has_usable_authority(crd):
        return condition("Established", False, "InvalidCABundle", "The conversion webhook CABundle is invalid")
    return condition("Established", True, "InitialNamesAccepted", "the initial names have been accepted")


def _listed(names: Object, *parts: str) -> list[str]:
    values = [names.get(part) or [] for part in parts]
    return [name for value in values for name in ([value] if isinstance(value, str) else value)]


def _accept(wanted: Object, before: Object, taken: list[Object]) -> tuple[Object, Condition]:
    accepted = dict(before)
    verdict = condition("NamesAccepted", True, "NoConflicts", "no conflicts found")
    for parts in (_RESOURCE_NAMES, _KINDS):
        used = {name for names in taken for name in _listed(names, *parts)}
        for part in parts:
            clashes = [name for name in _listed(wanted, part) if name in used and name not in _listed(before, part)]
            if clashes:
                message = field.aggregate(f"{field.quote(name)} is already in use" for name in clashes)
                verdict = condition("NamesAccepted", False, f"{part[0].upper()}{part[1:]}Conflict", message)
            else:
                meta.carry_over(wanted, accepted, part)
    meta.carry_over(wanted, accepted, "categories")
    return accepted, verdict
