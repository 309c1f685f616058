"""Events of events.k8s.io: the core group's, under other field names and stricter rules."""

from typing import Any

from fakecp.api import field
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.api.resources import EVENTS, EVENTS_V1
from fakecp.kinds import checks, go_values, metadata
from fakecp.kinds.core import event as core
from fakecp.kinds.strategy import Strategy, text_at

_CORE_NAMES = {
    "regarding": "involvedObject",
    "note": "message",
    "reportingController": "reportingComponent",
    "deprecatedSource": "source",
    "deprecatedFirstTimestamp": "firstTimestamp",
    "deprecatedLastTimestamp": "lastTimestamp",
    "deprecatedCount": "count",
}
_OWN_NAMES = {theirs: ours for ours, theirs in _CORE_NAMES.items()}
_ALWAYS_IN_CORE = {"reportingComponent": "", "reportingInstance": ""}
_STRUCTS = {"involvedObject": "ObjectReference", "related": "ObjectReference", "source": "EventSource"}
_ZEROS = {"count": 0, "related": None}
# Upstream checks the reason twice.
_IMMUTABLE = (
    *("involvedObject", "reason", "message", "source", "firstTimestamp", "lastTimestamp", "count", "reason", "type"),
    *("eventTime", "action", "related", "reportingComponent", "reportingInstance"),
)


def to_stored(obj: Object) -> Object:
    stored = {_CORE_NAMES.get(name, name): value for name, value in obj.items()}
    stored["apiVersion"] = EVENTS.api_version
    if "series" in stored and not stored["series"]["count"]:
        stored["series"] = {"lastObservedTime": stored["series"]["lastObservedTime"]}
    return stored | {name: stored.get(name, "") for name in _ALWAYS_IN_CORE}


def to_served(stored: Object) -> Object:
    obj = {_OWN_NAMES.get(name, name): value for name, value in stored.items() if value != ""}
    if "series" in obj:
        obj["series"] = {"count": 0} | obj["series"]
    return obj | {"apiVersion": EVENTS_V1.api_version}


def _validate_series(obj: Object) -> Errors:
    if series := obj.get("series"):
        if series["count"] < 2:
            yield field.invalid("series.count", "", "should be at least 2")
        yield from checks.present("series", series, "lastObservedTime")


class EventStrategy(Strategy):
    create_on_update = True
    default_propagation = None
    selectable_fields = {
        **{f"regarding.{name}": text_at("regarding", name) for name in core.REFERENCE_FIELDS},
        **{name: text_at(name) for name in ("reason", "reportingController", "type")},
    }

    def validate(self, obj: Object) -> Errors:
        stored = to_stored(obj)
        yield from core.validate_common(stored, "reportingController")
        yield from super().validate(obj)
        yield from _validate_series(obj)
        yield from checks.present("", obj, "eventTime")
        if obj.get("type") not in ("Normal", "Warning"):
            yield field.invalid("type", "", f"has invalid value: {obj.get('type', '')}")
        for name in ("firstTimestamp", "lastTimestamp", "count", "source"):
            if stored.get(name):
                yield field.invalid(name, "", "needs to be unset")

    def validate_update(self, new: Object, old: Object) -> Errors:
        after, before = to_stored(new), to_stored(old)
        yield from core.validate_common(after, "reportingController")
        yield from metadata.validate_update(new, old)
        if new.get("series") != old.get("series"):
            yield from _validate_series(new)
        for name in _IMMUTABLE:
            zero = _ZEROS.get(name, "")
            if (value := after.get(name, zero)) != before.get(name, zero):
                shown = go_values.internal(f"core.v1.{_STRUCTS[name]}", value) if name in _STRUCTS else value
                path = "reportingController" if name == "reportingComponent" else name
                yield field.invalid(path, shown, field.IMMUTABLE)

    def cells(self, obj: Object, now: float) -> list[Any]:
        return core.STRATEGY.cells(to_stored(obj), now)


STRATEGY = EventStrategy()
