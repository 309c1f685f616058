from typing import Any

from fakecp.api import meta, names, times
from fakecp.api.meta import Object
from fakecp.kinds.strategy import Strategy, text_at

_REFERENCE_FIELDS = ("kind", "namespace", "name", "uid", "apiVersion", "resourceVersion", "fieldPath")


def _component(event: Object) -> str:
    component: str = event["source"].get("component") or event["reportingComponent"]
    return component


class EventStrategy(Strategy):
    name_rule = staticmethod(names.path_segment)
    create_on_update = True
    default_propagation = None
    selectable_fields = {
        **{f"involvedObject.{name}": text_at("involvedObject", name) for name in _REFERENCE_FIELDS},
        **{name: text_at(name) for name in ("reason", "reportingComponent", "type")},
        "source": _component,
    }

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
            series.get("count") or obj.get("count", 1),
            meta.name(obj),
        ]


STRATEGY = EventStrategy()
