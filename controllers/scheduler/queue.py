"""Which unbound pods are due for an attempt, and which wait for the cluster to change."""

from collections import Counter
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.domain import pods

SCHEDULER_NAME = "default-scheduler"


def awaits_scheduling(pod: Object) -> bool:
    spec = pod["spec"]
    ours = spec["schedulerName"] == SCHEDULER_NAME
    return ours and "nodeName" not in spec and "schedulingGates" not in spec and pods.is_active(pod)


class Queue:
    def __init__(self) -> None:
        self._due: dict[ObjectKey, int] = {}
        self._due_by_priority: Counter[int] = Counter()
        self._parked: dict[ObjectKey, Object] = {}
        self._parked_on_pods: dict[ObjectKey, Object] = {}

    def push(self, pod: Object) -> ObjectKey:
        self.drop(key := meta.key(pod))
        self._due[key] = pods.priority(pod)
        self._due_by_priority[self._due[key]] += 1
        return key

    def drop(self, key: ObjectKey) -> None:
        self._parked.pop(key, None)
        self._parked_on_pods.pop(key, None)
        if key in self._due:
            self._due_by_priority -= Counter([self._due.pop(key)])

    def is_outranked(self, pod: Object) -> bool:
        return max(self._due_by_priority, default=pods.priority(pod)) > pods.priority(pod)

    def park(self, pod: Object) -> None:
        self._parked[meta.key(pod)] = pod
        if "topologySpreadConstraints" in pod["spec"] or meta.dig(pod["spec"], "affinity", "podAffinity"):
            self._parked_on_pods[meta.key(pod)] = pod

    def wake(self, *, for_new_neighbour: bool = False) -> Iterable[ObjectKey]:
        """A pod that arrives on a node helps only those that are placed relative to other pods."""
        return [self.push(pod) for pod in list((self._parked_on_pods if for_new_neighbour else self._parked).values())]
