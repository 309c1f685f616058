from typing import Any

from fakecp.api import field, meta, names
from fakecp.api.field import Errors
from fakecp.api.meta import Object
from fakecp.gocompat import times
from fakecp.kinds.strategy import Strategy, text_at

REFERENCE_FIELDS = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")


def _component(event: Object) -> str:
    component: str = event["source"].get("component") or event["reportingComponent"]
    return component


def validate_common(event: Object, controller_path: str) -> Errors:
    """What both groups ask of an event in the core group's form. One with an `eventTime` is of the newer style."""
    home, about = meta.namespace(event), event["involvedObject"].get("namespace", "")
    if (not about and home not in ("default", "kube-system")) if event["eventTime"] else home != (about or "default"):
        yield field.invalid("involvedObject.namespace", about, "does not match event.namespace")
    if not event["eventTime"]:
        return
    if not (controller := event["reportingComponent"]):
        yield field.required(controller_path)
    yield from field.each_invalid(controller_path, controller, names.qualified_name(controller))
    for name, limit in (("reportingInstance", 128), ("action", 128), ("reason", 128), ("message", 1024)):
        if not event.get(name) and name != "message":
            yield field.required(name)
        if len(event.get(name, "").encode()) > limit:
            yield field.invalid(name, "", f"can have at most {limit} characters")


class EventStrategy(Strategy):
    name_rule = staticmethod(names.path_segment)
    create_on_update = True
    default_propagation = None
    selectable_fields = {
        **{f"involvedObject.{name}": text_at("involvedObject", name) for name in REFERENCE_FIELDS},
        **{name: text_at(name) for name in ("reason", "reportingComponent", "type")},
        "source": _component,
    }

    def validate(self, obj: Object) -> Errors:
        return validate_common(obj, "reportingComponent")

    def validate_update(self, new: Object, old: Object) -> Errors:
        return self.validate(new)

    def cells(self, obj: Object, now: float) -> list[Any]:
        subject, series = obj["involvedObject"], obj.get("series", {})
        first = obj["firstTimestamp"] or obj["eventTime"]
        instance = obj["source"].get("host") or obj["reportingInstance"]
        return [
            times.age(series.get("lastObservedTime") or obj["lastTimestamp"] or first, now),
            obj.get("type", ""),
            obj.get("reason", ""),
            subject.get("kind", "").lower() + (f"/{subject['name']}" if "name" in subject else ""),
            subject.get("fieldPath", ""),
            f"{_component(obj)}, {instance}" if instance else _component(obj),
            obj.get("message", "").strip(),
            times.age(first, now),
            series.get("count", 0) if series else obj.get("count", 1),
            meta.name(obj),
        ]


STRATEGY = EventStrategy()
