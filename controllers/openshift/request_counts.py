from collections import Counter, defaultdict

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.sdk.controller import Context, Controller, Host, Requeue
from fakecp.sdk.serving import Answered, RequestObserver

REQUEST_COUNTS = Resource("apiserver.openshift.io", "v1", "apirequestcounts", "APIRequestCount", namespaced=False)
NODE = "master-0"
WRITE_SECONDS, HOUR = 300, 3600
MAX_CALLERS = 1000
"""For one resource in one hour. The requests of further ones go only into the total."""

Caller = tuple[str, str]
"""A user and their client."""


class Hour:
    def __init__(self) -> None:
        self.total = 0
        self.callers: dict[Caller, Counter[str]] = defaultdict(Counter)


class RequestCounts(Controller[str]):
    """Write who has asked for each resource in the last day, five minutes after a request and at each full hour."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._hours: dict[str, dict[int, Hour]] = defaultdict(lambda: defaultdict(Hour))
        self._due: dict[str, float] = {}

    def count(self, request: Answered) -> None:
        access, now = request.access, self.clock.now()
        name = ".".join(filter(None, (access.resource, request.version, access.group)))
        if request.code == 404 and name not in self._hours and not self._is_served(access.group, access.resource):
            return
        hour, caller = self._hours[name][int(now // HOUR)], (access.user.name, request.user_agent.partition(" ")[0])
        hour.total += 1
        if caller in hour.callers or len(hour.callers) < MAX_CALLERS:
            hour.callers[caller][access.verb] += 1
        if name not in self._due:
            self._due[name] = now + WRITE_SECONDS
            self.context.worker.enqueue(name)

    def _is_served(self, group: str, plural: str) -> bool:
        return any((each.group, each.plural) == (group, plural) for each in self.client.served())

    async def reconcile(self, key: str) -> Requeue | None:
        if self._due.get(key, 0) > self.clock.now():
            return Requeue(at=self._due[key])
        self._due.pop(key, None)
        hours, now = self._hours[key], int(self.clock.now() // HOUR)
        # The slot of the coming hour is always empty.
        for expired in [hour for hour in hours if hour <= now - 23]:
            del hours[expired]
        new = {"apiVersion": REQUEST_COUNTS.api_version, "kind": REQUEST_COUNTS.kind, "metadata": {"name": key}}
        stored = self.client.find(REQUEST_COUNTS, ObjectKey("", key))
        stored = stored or await self.client.create(REQUEST_COUNTS, new | {"spec": {}})
        most = meta.dig(stored, "spec", "numberOfUsersToReport") or 10
        by_slot = {hour % 24: counted for hour, counted in hours.items()}
        day = [_log(by_slot.get(slot, Hour()), most) for slot in range(24)]
        day[(now + 1) % 24] = {"requestCount": 0}
        total = sum(counted.total for counted in hours.values())
        status = {"requestCount": total, "currentHour": day[now % 24], "last24h": day}
        await self.client.update(REQUEST_COUNTS, stored | {"status": status}, "status")
        return Requeue(at=(now + 1) * HOUR) if hours else None


def _log(hour: Hour, most: int) -> Object:
    callers = [
        {
            "username": user,
            "userAgent": agent,
            "requestCount": verbs.total(),
            "byVerb": [{"verb": verb, "requestCount": count} for verb, count in sorted(verbs.items())],
        }
        for (user, agent), verbs in sorted(hour.callers.items(), key=lambda item: -item[1].total())[:most]
    ]
    node = {"nodeName": NODE, "requestCount": hour.total} | ({"byUser": callers} if callers else {})
    return {"requestCount": hour.total, "byNode": [node]}


def observer(host: Host) -> RequestObserver:
    def observe(request: Answered) -> None:
        for counter in host.running(RequestCounts):
            counter.count(request)

    return observe
