"""One cycle of our descheduler on a case, with its nodes and pods walked in a given order and no server."""

import asyncio
from collections.abc import Collection, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import Resource
from fakecp.controllers.descheduler import cycle, policy
from fakecp.controllers.descheduler.evictor import Evictor, Rules
from fakecp.controllers.descheduler.klog import Log
from fakecp.controllers.descheduler.metrics import Metrics
from fakecp.controllers.descheduler.snapshot import Snapshot
from tools.descheduler.cases import LIMITS, Case

_MARK_TERMINATING = Snapshot.mark_terminating


class Order(NamedTuple):
    """Indexes into a case's lists."""

    nodes: Sequence[int]
    pods: Sequence[int]

    @classmethod
    def by_name(cls, case: Case) -> "Order":
        return cls(range(len(case.nodes)), range(len(case.pods)))


class _Cluster:
    """It grants every eviction, as the server does for these cases."""

    def __init__(self, case: Case, order: Order) -> None:
        # Where the descheduler sorts pods by name, the names have to give the order too.
        self._index = {f"{rank:02}": index for rank, index in enumerate(order.pods)}
        pods = [meta.with_metadata(case.pods[index], name=name) for name, index in self._index.items()]
        self._objects = [*(case.nodes[index] for index in order.nodes), *pods, *case.others]
        self.evicted: set[int] = set()

    def list(self, resource: Resource, namespace: str = "") -> Sequence[Object]:
        of_kind = (each for each in self._objects if each["kind"] == resource.kind)
        return [each for each in of_kind if namespace in ("", meta.namespace(each))]

    def find(self, resource: Resource, key: ObjectKey) -> Object | None:
        return next((each for each in self.list(resource) if meta.key(each) == key), None)

    async def create(self, resource: Resource, obj: Object, subresource: str = "") -> None:
        if subresource == "eviction":
            self.evicted.add(self._index[meta.name(obj)])


def evictions(case: Case, order: Order, now: float, unseen: Collection[int] = ()) -> set[int]:
    """The indexes of the evicted pods. The eviction of an `unseen` one goes unnoticed for the rest of the cycle."""

    def mark_terminating(snapshot: Snapshot, pod: Object) -> None:
        if meta.uid(pod) not in (meta.uid(case.pods[index]) for index in unseen):
            _MARK_TERMINATING(snapshot, pod)

    cluster = _Cluster(case, order)
    clock: Any = SimpleNamespace(now=lambda: now)
    journal = SimpleNamespace(record=lambda *_, **__: None)
    context: Any = SimpleNamespace(client=cluster, environment=SimpleNamespace(clock=clock, journal=journal))
    limits = dict(zip(("total", "node", "namespace"), map(case.policy.get, LIMITS), strict=True))
    rules = Rules(limits, None, report_failures=False, dry_run=False, in_background=False, instance="")
    evictor = Evictor(context, rules, Log(lambda _: None, clock, verbosity=-1), Metrics(""))
    with mock.patch.object(Snapshot, "mark_terminating", mark_terminating):
        asyncio.run(cycle.run(policy.build(case.policy), evictor, protect_system_namespaces=False))
    return cluster.evicted
