"""Journal what no single component decides: a pod's phases, its end, and which pod took its place."""

from collections import OrderedDict, deque
from typing import NamedTuple

from fakecp.api import meta, pods
from fakecp.api.journal import Journal
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, REPLICA_SETS, REPLICATION_CONTROLLERS, STATEFUL_SETS
from fakecp.storage.store import Change, Store

COMPONENT = "cluster"
REMEMBERED_OWNERS = REMEMBERED_VACANCIES = 1000
_SCALED = {resource.kind: resource.name for resource in (REPLICA_SETS, STATEFUL_SETS, REPLICATION_CONTROLLERS)}


class Vacancy(NamedTuple):
    pod: Object
    """Its kind, name and UID only."""
    replicas: int | None
    """What its owner wanted when it left. A pod that was scaled away is not replaced by one of a later scale-up."""


class PodHistory:
    def __init__(self, store: Store, journal: Journal) -> None:
        self._store, self._journal = store, journal
        self._vacancies: OrderedDict[str, deque[Vacancy]] = OrderedDict()
        store.subscribe(PODS.name, self._observe)

    def resync(self) -> None:
        self._vacancies.clear()

    def _observe(self, change: Change) -> None:
        pod = change.record.object
        if change.previous is None:
            self._fill_vacancy(pod)
            return
        old = change.previous.object
        if (phase := pods.phase(pod)) != pods.phase(old):
            why = ": ".join(pod["status"][part].strip() for part in ("reason", "message") if part in pod["status"])
            self._journal.record(COMPONENT, phase.lower(), pod, f"Its phase is {phase}{why and f' ({why})'}.")
        if change.deleted:
            self._journal.record(COMPONENT, "gone", pod, "It no longer exists.")
        if pods.is_active(old) and (change.deleted or meta.is_deleting(pod) or phase == "Failed"):
            self._open_vacancy(pod)

    def _open_vacancy(self, pod: Object) -> None:
        if owner := meta.controller_of(pod):
            identity = {name: pod["metadata"][name] for name in ("namespace", "name", "uid")}
            vacancy = Vacancy({"kind": PODS.kind, "metadata": identity}, self._replicas(pod, owner))
            self._vacancies.setdefault(owner["uid"], deque(maxlen=REMEMBERED_VACANCIES)).append(vacancy)
            if len(self._vacancies) > REMEMBERED_OWNERS:
                self._vacancies.popitem(last=False)

    def _fill_vacancy(self, pod: Object) -> None:
        owner = meta.controller_of(pod)
        if not (owner and (vacancies := self._vacancies.get(owner["uid"]))):
            return
        vacancy: Vacancy | None = vacancies[-1]
        if owner["kind"] == STATEFUL_SETS.kind:
            vacancy = next((each for each in reversed(vacancies) if meta.name(each.pod) == meta.name(pod)), None)
        if vacancy and vacancy.replicas == self._replicas(pod, owner):
            vacancies.remove(vacancy)
            for subject, action, verb, other in (
                (vacancy.pod, "replaced", "was replaced by", pod),
                (pod, "replaces", "takes the place of", vacancy.pod),
            ):
                summary = f"It {verb} pod {meta.name(other)}."
                self._journal.record(COMPONENT, action, subject, summary, pod=meta.name(other))

    def _replicas(self, pod: Object, owner: Object) -> int | None:
        if owner["kind"] not in _SCALED:
            return None
        record = self._store.collection(_SCALED[owner["kind"]]).get(ObjectKey(meta.namespace(pod), owner["name"]))
        return record and record.object["spec"].get("replicas")
