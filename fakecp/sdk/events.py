"""Record Events as client-go does: a repeat raises a count, similar ones are combined, and a flood is cut off."""

import contextlib
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any

from fakecp.api import meta
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import EVENTS, EVENTS_V1
from fakecp.gocompat import times
from fakecp.sdk.clock import Clock
from fakecp.sdk.protocols import Client
from fakecp.sdk.resets import Resets

BURST, REFILL_SECONDS = 25, 300
SIMILAR, SIMILAR_SECONDS = 10, 600
REMEMBERED = 4096
NOTE_BYTES = 1024
CONTROL_PLANE_HOST = "fakecp"


class EventHistory:
    """Shared by the recorders of one process."""

    def __init__(self, clock: Clock, resets: Resets) -> None:
        self.clock = clock
        self.written: OrderedDict[Hashable, tuple[ObjectKey, int]] = OrderedDict()
        self._allowance: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._similar: OrderedDict[Hashable, tuple[tuple[str, ...], float]] = OrderedDict()
        self._last_nanos = 0
        resets.call(self._similar.clear)
        resets.call(self.written.clear)
        resets.call(self._allowance.clear)

    def admits(self, about: Hashable) -> bool:
        now = self.clock.now()
        tokens, counted_at = self._allowance.get(about, (BURST, now))
        tokens = min(BURST, tokens + (now - counted_at) / REFILL_SECONDS)
        remember(self._allowance, about, (tokens - (tokens >= 1), now))
        return tokens >= 1

    def combines(self, about: Hashable, message: str) -> bool:
        """From the tenth different message on, until none has come for ten minutes."""
        now = self.clock.now()
        messages, heard_at = self._similar.get(about, ((), now))
        messages = () if now - heard_at > SIMILAR_SECONDS else messages
        messages += () if message in messages else (message,)
        remember(self._similar, about, (messages[1 - SIMILAR :], now))
        return len(messages) >= SIMILAR

    def name_for(self, subject: str) -> str:
        """Named by the time, which has to move even while the clock stands still."""
        self._last_nanos = max(self._last_nanos + 1, int(self.clock.now() * 1e9))
        return f"{subject[:230].rstrip('-.')}.{self._last_nanos:x}"


def remember(recent: OrderedDict[Hashable, Any], key: Hashable, value: Any) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)


def reference(subject: Object) -> Object:
    metadata = subject["metadata"]
    known = {name: metadata[name] for name in ("namespace", "name", "uid", "resourceVersion") if name in metadata}
    return {"kind": subject["kind"], "apiVersion": subject["apiVersion"]} | known


class EventRecorder:
    """An event that the server refuses is lost, as upstream; it never fails a reconcile."""

    def __init__(self, client: Client, history: EventHistory, component: str, host: str = "") -> None:
        self._client, self._history, self._component, self._host = client, history, component, host

    def on_host(self, host: str) -> "EventRecorder":
        return EventRecorder(self._client, self._history, self._component, host)

    async def normal(self, subject: Object, reason: str, message: str, *, field_path: str = "") -> None:
        await self._record("Normal", reference(subject) | {"fieldPath": field_path}, reason, message, None)

    async def warning(
        self, subject: Object, reason: str, message: str, *, field_path: str = "", annotations: Object | None = None
    ) -> None:
        await self._record("Warning", reference(subject) | {"fieldPath": field_path}, reason, message, annotations)

    async def action(
        self, subject: Object, kind: str, reason: str, action: str, note: str, *, related: Object | None = None
    ) -> None:
        """In the form of events.k8s.io, which has an `eventTime` and neither a count nor a first and last time."""
        history, about, words = self._history, reference(subject), note.encode()
        event = {
            "metadata": {"namespace": about.get("namespace", "default"), "name": history.name_for(about["name"])},
            "eventTime": times.micro_timestamp(history.clock.now()),
            "reportingController": self._component,
            "reportingInstance": f"{self._component}-{self._host or CONTROL_PLANE_HOST}",
            "action": action,
            "reason": reason,
            "regarding": about,
            "related": related and reference(related),
            "note": note if len(words) <= NOTE_BYTES else words[: NOTE_BYTES - 4].decode(errors="ignore") + " ...",
            "type": kind,
        }
        with contextlib.suppress(StatusError):
            await self._client.create(EVENTS_V1, event)

    async def _record(self, kind: str, about: Object, reason: str, message: str, annotations: Object | None) -> None:
        history, source = self._history, (self._component, self._host, about.get("uid"), kind)
        if not history.admits(source):
            return
        identity, now = (*source, about["fieldPath"], reason, message), history.clock.timestamp()
        if history.combines((*source, reason), message):
            identity, message = (*source, "", reason, ""), f"(combined from similar events): {message}"
        if identity in history.written:
            key, count = history.written[identity]
            with contextlib.suppress(StatusError):
                await self._client.patch(EVENTS, key, {"count": count + 1, "lastTimestamp": now, "message": message})
                remember(history.written, identity, (key, count + 1))
                return
        metadata = {"namespace": about.get("namespace", "default"), "name": history.name_for(about["name"])}
        event = {
            "metadata": metadata | {"annotations": annotations},
            "involvedObject": about,
            "type": kind,
            "reason": reason,
            "message": message,
            "source": {"component": self._component, "host": self._host},
            "reportingComponent": self._component,
            "reportingInstance": self._host,
            "firstTimestamp": now,
            "lastTimestamp": now,
            "count": 1,
        }
        with contextlib.suppress(StatusError):
            remember(history.written, identity, (meta.key(await self._client.create(EVENTS, event)), 1))
