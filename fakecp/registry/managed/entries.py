"""The entries of managedFields. They are shared with stored objects, so a change makes a new entry."""

import functools
from collections.abc import Iterable

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object
from fakecp.schema.ownership import field_sets
from fakecp.schema.ownership.field_sets import FieldSet

MAX_UPDATERS = 10
MAX_SHARED_BYTES = 16 * 1024

Identity = tuple[str, str, str, str]
Entries = dict[Identity, Object]


def make(manager: str, operation: str, api_version: str, subresource: str, time: str | None, owned: FieldSet) -> Object:
    entry: Object = {"manager": manager, "operation": operation, "apiVersion": api_version}
    meta.put(entry, "time", time)
    entry["fieldsType"], entry["fieldsV1"] = "FieldsV1", _shared(owned)
    meta.put(entry, "subresource", subresource)
    return entry


def _shared(owned: FieldSet) -> FieldSet:
    """Objects from one template own the same fields, and a set takes more memory than what it describes."""
    text = orjson.dumps(owned)
    if len(text) >= MAX_SHARED_BYTES:
        return owned
    if not (holder := _holder(text)):
        holder.append(owned)
    return holder[0]


@functools.lru_cache(maxsize=256)
def _holder(text: bytes) -> list[FieldSet]:
    return []


def identity(entry: Object) -> Identity:
    """An applier is the same in every version, and an updater is not."""
    version = "" if entry["operation"] == "Apply" else entry["apiVersion"]
    return entry.get("manager", ""), entry["operation"], version, entry.get("subresource", "")


def of(obj: Object) -> Entries:
    return {identity(entry): entry for entry in obj["metadata"].get("managedFields", ())}


def parse(given: Iterable[Object]) -> Entries:
    """Entries that a client or a webhook wrote. Raises ValueError."""
    parsed = {}
    for index, entry in enumerate(given):
        if entry.get("operation") not in ("Apply", "Update"):
            raise ValueError("operation must be `Apply` or `Update`")
        if "apiVersion" not in entry:
            raise ValueError("apiVersion must not be empty")
        if entry.get("fieldsType") != "FieldsV1":
            kind = f'invalid fieldsType "{entry["fieldsType"]}"' if "fieldsType" in entry else "missing fieldsType"
            raise ValueError(f"{kind} in managed fields entry {index}")
        parsed[identity(entry)] = entry | {"fieldsV1": field_sets.parse(entry.get("fieldsV1", {}))}
    return parsed


def attach(obj: Object, entries: Entries) -> None:
    listed = list(entries.values())
    if len(listed) > 1:
        listed.sort(key=lambda e: (e["operation"], e.get("time", ""), e.get("manager", ""), *identity(e)[2:]))
    meta.put(obj["metadata"], "managedFields", listed)


def stamp(obj: Object, now: str) -> None:
    """For the entries of an object that the server starts with."""
    for entry in obj["metadata"]["managedFields"]:
        entry["time"], entry["fieldsV1"] = now, _shared(entry["fieldsV1"])


def repair(obj: Object, before_admission: list[Object] | None) -> list[str]:
    """Check what admission has made of managedFields, and undo it with a warning if it makes no sense."""
    try:
        attach(obj, parse(obj["metadata"].get("managedFields") or ()))
    except ValueError as error:
        meta.put(obj["metadata"], "managedFields", before_admission)
        return [
            ".metadata.managedFields was in an invalid state after admission; this could be caused by an outdated "
            f"mutating admission controller; please fix your requests: {error}"
        ]
    return []


def release(entries: Entries, fields: FieldSet) -> Entries:
    """Take fields from everybody, and drop whoever is left with none."""
    remaining = {}
    for who, entry in entries.items():
        if owned := field_sets.difference(entry["fieldsV1"], fields):
            remaining[who] = entry if owned is entry["fieldsV1"] else entry | {"fieldsV1": _shared(owned)}
    return remaining


def cap_updaters(entries: Entries) -> None:
    """Fold the oldest updaters of each version into one."""
    updaters = sorted((entry.get("time", ""), who) for who, entry in entries.items() if who[1] == "Update")
    excess = len(updaters) - MAX_UPDATERS
    oldest: dict[str, Identity] = {}
    for time, who in updaters:
        version = who[2]
        if excess > 0 and oldest.setdefault(version, who) != who:
            bucket = ("ancient-changes", "Update", version, "")
            earlier = entries.pop(bucket if bucket in entries else oldest[version])
            owned = field_sets.union(earlier["fieldsV1"], entries.pop(who, earlier)["fieldsV1"])
            entries[bucket] = make(*bucket, time, owned)
            excess -= 1


def differ_only_in_times(new: Object, old: Object) -> bool:
    """Not if the times have put the entries in another order: upstream then stores them."""

    def timeless(obj: Object) -> Object:
        entries = [entry | {"time": None} for entry in obj["metadata"].get("managedFields", ())]
        return obj | {"metadata": obj["metadata"] | {"managedFields": entries}}

    alike = new.get("status") == old.get("status") and new.get("spec") == old.get("spec")
    return alike and timeless(new) == timeless(old)
