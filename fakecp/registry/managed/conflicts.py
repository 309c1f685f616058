"""The refusal of an apply that would change what others own."""

from fakecp.api.errors import Conflict
from fakecp.api.field import quote
from fakecp.registry.managed.entries import Entries, Identity
from fakecp.schema.ownership import field_sets
from fakecp.schema.ownership.field_sets import FieldSet


def refuse_any(others: Entries, changed: dict[str, FieldSet]) -> None:
    """What the apply changes is given for each version."""
    disputed = {
        _title(who): [field_sets.spell(path) for path in field_sets.paths(common)]
        for who in sorted(others)
        if (common := field_sets.intersection(others[who]["fieldsV1"], changed[others[who]["apiVersion"]]))
    }
    causes = [
        {"reason": "FieldManagerConflict", "message": f"conflict with {title}", "field": path}
        for title, paths in disputed.items()
        for path in paths
    ]
    if len(causes) == 1:
        message = f"Apply failed with 1 conflict: {causes[0]['message']}: {causes[0]['field']}"
        raise Conflict(message, {"causes": causes})
    if causes:
        listed = "\n".join("\n- ".join([f"conflicts with {title}:", *paths]) for title, paths in disputed.items())
        raise Conflict(f"Apply failed with {len(causes)} conflicts: {listed}", {"causes": causes})


def _title(who: Identity) -> str:
    manager, _, version, subresource = who
    route = f" with subresource {quote(subresource)}" if subresource else ""
    return quote(manager) + route + (f" using {version}" if version else "")
