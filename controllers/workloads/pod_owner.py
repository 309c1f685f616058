"""Make and delete an owner's pods, with upstream's events, and note in the journal which pod replaced which."""

from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from fakecp.api import meta
from fakecp.api.errors import AlreadyExists, StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PODS, RESOURCE_QUOTAS, SERVICE_ACCOUNTS, Resource
from fakecp.controllers.core.reconciling import is_namespace_terminating
from fakecp.controllers.workloads.owner import OwnerController
from fakecp.domain import pods
from fakecp.sdk.controller import Context, Watch

MAX_RETRY_SECONDS = 900


@dataclass
class Memory:
    """What an owner's remaining pods do not tell about those that are gone, by slot."""

    lost: dict[Hashable, deque[Object]] = field(default_factory=dict)
    failures: dict[Hashable, tuple[int, float]] = field(default_factory=dict)
    """How many pods failed in a row, and when the last one did."""


def from_template(owner: Object, template: Object) -> Object:
    """A pod that its caller may change."""
    template = meta.clone(template)
    given = template.get("metadata") or {}
    metadata = {
        "namespace": meta.namespace(owner),
        "generateName": f"{meta.name(owner)}-",
        "labels": given.get("labels", {}),
        "annotations": given.get("annotations", {}),
        "finalizers": given.get("finalizers", []),
        "ownerReferences": [meta.owner_reference(owner)],
    }
    return {"metadata": metadata, "spec": template["spec"]}


class PodOwner(OwnerController):
    owns: tuple[Resource, ...] = (PODS,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._memories: dict[str, Memory] = {}
        self._dismissing = ""

    def slot(self, pod: Object) -> Hashable:
        """What a pod and its replacement have in common."""
        return None

    def describe(self, verb: str, owner: Object, pod: Object, error: StatusError | None = None) -> str:
        """The message of the event about a `create` or a `delete`."""
        if error:
            return f"Error {verb.removesuffix('e')}ing: {error}"
        return f"{verb.capitalize()}d pod: {meta.name(pod)}"

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield from super().watches()
        yield Watch(self.resource, self._forget_deleted)
        yield Watch(PODS, self._note_loss)
        yield Watch(SERVICE_ACCOUNTS, self._retry_refused)
        yield Watch(RESOURCE_QUOTAS, self._retry_refused)

    def memory(self, owner: Object) -> Memory:
        return self._memories.setdefault(meta.uid(owner), Memory())

    def _forget_deleted(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        if old and not new:
            self._memories.pop(meta.uid(old), None)
        return ()

    def _note_loss(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        lost = new is None or meta.is_deleting(new) or pods.phase(new) == "Failed"
        if lost and old and pods.is_active(old) and meta.uid(old) != self._dismissing:
            owner = meta.controller_of(old)
            if owner and (memory := self._memories.get(owner["uid"])):
                memory.lost.setdefault(self.slot(old), deque()).append(old)
        return ()

    def _retry_refused(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        """A missing account or a tight quota may have been the cause, and a frozen clock ends no back-off."""
        if not old or not new or meta.dig(old, "status", "hard") != meta.dig(new, "status", "hard"):
            self.context.worker.retry_failed()
        return ()

    async def claim_pods(self, owner: Object) -> list[Object]:
        self.memory(owner)
        return await self.claim(PODS, owner, lambda pod: self.is_member(owner, pod))

    def is_member(self, owner: Object, pod: Object) -> bool:
        return True

    async def create_pod(self, owner: Object, pod: Object) -> Object | None:
        """None if the namespace is terminating."""
        self.require_unchanged(owner)
        try:
            created = await self.client.create(PODS, pod)
        except StatusError as error:
            if is_namespace_terminating(error):
                return None
            if not isinstance(error, AlreadyExists):
                await self.events.warning(owner, "FailedCreate", self.describe("create", owner, pod, error))
            raise
        await self.events.normal(owner, "SuccessfulCreate", self.describe("create", owner, created))
        self._record_creation(owner, created)
        return created

    def _record_creation(self, owner: Object, pod: Object) -> None:
        component, made = self.context.worker.name, f"{owner['kind']} {meta.name(owner)} created"
        waiting = self.memory(owner).lost.get(self.slot(pod))
        if not waiting:
            self.journal.record(component, "created", pod, f"{made} it.")
            return
        name, uid = meta.name(lost := waiting.popleft()), meta.uid(lost)
        self.journal.record(component, "created", pod, f"{made} it to replace {name}.", replaces=name, replacesUid=uid)
        successor = {"replacement": meta.name(pod), "replacementUid": meta.uid(pod)}
        self.journal.record(component, "replaced", lost, f"{made} {meta.name(pod)} in its place.", **successor)

    async def delete_pod(self, owner: Object, pod: Object, cause: str, why: str, *, to_replace: bool = False) -> None:
        """`cause` is one word for the journal, and `why` ends a sentence that begins with the owner."""
        self.require_unchanged(owner)
        self._dismissing = "" if to_replace else meta.uid(pod)
        try:
            await self.client.delete(PODS, meta.key(pod), uid=meta.uid(pod))
        except StatusError as error:
            await self.events.warning(owner, "FailedDelete", self.describe("delete", owner, pod, error))
            raise
        finally:
            self._dismissing = ""
        await self.events.normal(owner, "SuccessfulDelete", self.describe("delete", owner, pod))
        summary = f"{owner['kind']} {meta.name(owner)} {why}."
        self.journal.record(self.context.worker.name, "deleted", pod, summary, cause=cause)

    async def clear_finished(self, owner: Object, pod: Object) -> float | None:
        """Delete a pod that has ended, to make room for the next. Returns a time if that has to wait.

        Without the back-off, a pod that its kubelet always rejects would keep the cluster from ever settling.
        """
        failures, now = self.memory(owner).failures, self.clock.now()
        count, last = failures.get(self.slot(pod), (0, now))
        if now - last > 2 * MAX_RETRY_SECONDS:
            count = 0
        if now < (due := last + retry_delay(count)):
            return due
        await self.delete_pod(owner, pod, "finished", f"found it {pods.phase(pod)}", to_replace=True)
        failures[self.slot(pod)] = (count + 1, now)
        return None


def retry_delay(failures: int) -> int:
    return min(1 << min(failures - 1, 20), MAX_RETRY_SECONDS) if failures > 0 else 0
