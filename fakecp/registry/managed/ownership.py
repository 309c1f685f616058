"""Keep the managedFields of one kind, for the writes through one route."""

import functools
from dataclasses import dataclass
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import BadRequest, StatusError
from fakecp.api.meta import Object
from fakecp.registry.managed import conflicts, entries, last_applied, routes, versions
from fakecp.registry.managed.entries import Entries
from fakecp.registry.served import Served
from fakecp.schema import decode, empties
from fakecp.schema.node import Node
from fakecp.schema.ownership import checking, comparing, field_sets, merging
from fakecp.schema.ownership.field_sets import FieldSet
from fakecp.schema.ownership.items import Unaddressable

RESET: list[Object] = [{}]
"""As the managedFields of an update, this clears them."""

Effects = dict[str, tuple[FieldSet, FieldSet]]
"""What a write changes and what it removes, in each version that an owner has used."""

_SERVER_SET = ("name", "namespace", "creationTimestamp", "selfLink", "uid", "generation", "resourceVersion")
_NEVER_OWNED = field_sets.of(
    *map(field_sets.named, ("apiVersion", "kind", "metadata", *(f"metadata.{name}" for name in _SERVER_SET)))
)


@dataclass(frozen=True)
class Ownership:
    node: Node
    empty: Object
    """What a created object is compared with."""
    subresource: str
    ownable: routes.Filter
    compare_in: versions.Comparer = versions.forgetful
    null_lists: tuple[tuple[str, ...], ...] = ()
    """Where `empty` has a null, from which an empty list differs."""
    since: int = 0
    """An object older than this revision may have owners from an earlier schema of its CRD."""

    def record_update(self, live: Object | None, new: Object, manager: str, now: str, stated: Any = None) -> None:
        """Give the manager what `new` changes. An object that has lost its managedFields gets none back."""
        owners = self._starting_point(live or self.empty, new["metadata"].pop("managedFields", None))
        if owners or live is None:
            if self.since and live and int(live["metadata"]["resourceVersion"]) < self.since:
                if checking.complaint(self.node, live, may_repeat=True):
                    return
                owners = self._fitted(owners)
            written = new
            for path in self.null_lists:
                if meta.dig(stated, *path) == []:
                    written = empties.restored(self.node, written, functools.reduce(_nested, reversed(path), []))
            try:
                entries.attach(new, self._updated(owners, _bare(live) if live else self.empty, written, manager, now))
            except (Unaddressable, versions.Unconvertible):
                return

    def _starting_point(self, live: Object, given: list[Object] | None) -> Entries:
        """A client may rewrite managedFields, but not through a subresource. What makes no sense is passed over."""
        if self.subresource or not given or given == live["metadata"].get("managedFields"):
            return entries.of(live)
        try:
            return {} if given == RESET else entries.parse(given)
        except ValueError:
            return entries.of(live)

    def _updated(self, owners: Entries, live: Object, new: Object, manager: str, now: str) -> Entries:
        changed, removed = comparing.compare(self.node, live, new)
        changed = self.ownable(changed)
        if owners:
            owners = _released(owners, self._effects(owners, live, new, changed, self.ownable(removed)))
        if owned := field_sets.difference(changed, _NEVER_OWNED):
            who = (manager, "Update", self.empty["apiVersion"], self.subresource)
            if who in owners:
                owned = field_sets.union(owners[who]["fieldsV1"], owned)
            owners[who] = entries.make(*who, now, owned)
        if len(owners) > entries.MAX_UPDATERS:
            entries.cap_updaters(owners)
        return owners

    def apply(self, live: Object | None, applied: Object, manager: str, now: str, *, force: bool) -> Object:
        """The merged object with its managedFields, not yet decoded or defaulted."""
        self._check(applied)
        owners, live = entries.of(live or self.empty), _bare(live or self.empty)
        if complaint := checking.complaint(self.node, live, may_repeat=True):
            unowned = (
                f"create manager for existing fields: failed to convert new object ({describe(live)}) to smd typed"
            )
            step = f"create typed live object ({describe(live)})" if owners else unowned
            raise StatusError(f"failed to {step}: {complaint}")
        owners = owners or self._updated({}, self.empty, live, "before-first-apply", now)
        known = self._effects(owners, live, live, {}, {})
        others = self._fitted({who: entry for who, entry in owners.items() if entry["apiVersion"] in known})
        previous = others.pop(me := (manager, "Apply", "", self.subresource), {})
        owned = self.ownable(comparing.stated(self.node, applied))
        merged = merging.merge(self.node, live, applied)
        if previous:
            try:
                self._effects(others, live, merged, {}, {})
            except versions.Misfit as error:
                raise error.in_pruning from None
            still_owned = functools.reduce(field_sets.union, (entry["fieldsV1"] for entry in others.values()), owned)
            merged = merging.prune(self.node, merged, previous["fieldsV1"], still_owned)
        effects = self._effects(others, live, merged, *map(self.ownable, comparing.compare(self.node, live, merged)))
        if not force:
            inherited = last_applied.inherited(self.node, live) if manager == last_applied.MANAGER else {}
            taken = {version: field_sets.difference(changed, inherited) for version, (changed, _) in effects.items()}
            conflicts.refuse_any(others, taken)
        owners = _released(others, effects)
        if owned := field_sets.difference(owned, _NEVER_OWNED):
            time: Any = previous.get("time") if merged == live else now
            owners[me] = entries.make(manager, "Apply", applied["apiVersion"], self.subresource, time, owned)
        merged = merged | {"metadata": dict(merged.get("metadata") or {})}
        entries.attach(merged, owners)
        return last_applied.refreshed(merged, applied) if manager == last_applied.MANAGER else merged

    def _fitted(self, owners: Entries) -> Entries:
        return {who: e | {"fieldsV1": merging.fit_to_schema(self.node, e["fieldsV1"])} for who, e in owners.items()}

    def _effects(self, owners: Entries, live: Object, new: Object, changed: FieldSet, removed: FieldSet) -> Effects:
        effects = {self.empty["apiVersion"]: (changed, removed)}
        for entry in owners.values():
            if (version := entry["apiVersion"]) not in effects and (found := self.compare_in(version, live, new)):
                effects[version] = found
        return effects

    def _check(self, applied: Object) -> None:
        if (applied.get("apiVersion"), applied.get("kind")) != (self.empty["apiVersion"], self.empty["kind"]):
            raise BadRequest(f"invalid object type: {full_kind(applied)}")
        if isinstance(meta.dig(applied, "metadata", "managedFields"), list):
            raise BadRequest("metadata.managedFields must be nil")
        if complaint := checking.complaint(self.node, applied):
            raise StatusError(f"failed to create typed patch object ({describe(applied)}): {complaint}")


@functools.lru_cache(maxsize=512)
def of(served: Served, subresource: str) -> Ownership:
    node, resource = served.shape.node, served.resource
    empty = {"metadata": {}} if served.definition else decode.empty(node)
    names = {"kind": resource.kind, "apiVersion": resource.api_version}
    ownable = routes.ownable(served, subresource)
    comparer, null_lists = versions.comparer(served, ownable), tuple(empties.null_lists(node))
    since = int(served.definition["metadata"]["resourceVersion"]) if served.definition else 0
    return Ownership(node, empty | names, subresource, ownable, comparer, null_lists, since)


def _nested(value: Any, name: str) -> Any:
    return {name: value}


def _released(owners: Entries, effects: Effects) -> Entries:
    """Upstream forgets the owners whose version it cannot convert to, such as those of an Event's other group."""
    remaining: Entries = {}
    for version, (changed, removed) in effects.items():
        alike = {who: entry for who, entry in owners.items() if entry["apiVersion"] == version}
        remaining |= entries.release(alike, field_sets.union(changed, removed))
    return remaining


def _bare(obj: Object) -> Object:
    return meta.with_metadata(obj, managedFields=None)


def _text(obj: Object, *path: str) -> str:
    return value if isinstance(value := meta.dig(obj, *path), str) else ""


def full_kind(obj: Object) -> str:
    group, _, version = _text(obj, "apiVersion").rpartition("/")
    return f"{group}/{version}, Kind={_text(obj, 'kind')}"


def describe(obj: Object) -> str:
    return f"{_text(obj, 'metadata', 'namespace')}/{_text(obj, 'metadata', 'name')}; {full_kind(obj)}"
