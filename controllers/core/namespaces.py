"""Empty a terminating namespace, say what is left in it, then let it go."""

from collections import Counter
from collections.abc import Iterable, Sequence

from fakecp.api import conditions, meta
from fakecp.api.conditions import Condition
from fakecp.api.errors import StatusError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES, PODS, Resource
from fakecp.controllers.core.reconciling import pace, with_spec, write_status
from fakecp.sdk.controller import Context, Controller, Watch
from fakecp.sdk.protocols import Cancel, Propagation

FINALIZER = "kubernetes"
ALL_CLEAR = {
    "NamespaceDeletionDiscoveryFailure": ("ResourcesDiscovered", "All resources successfully discovered"),
    "NamespaceDeletionGroupVersionParsingFailure": ("ParsedGroupVersions", "All legacy kube types successfully parsed"),
    "NamespaceDeletionContentFailure": (
        "ContentDeleted",
        "All content successfully deleted, may be waiting on finalization",
    ),
    "NamespaceContentRemaining": ("ContentRemoved", "All content successfully removed"),
    "NamespaceFinalizersRemaining": ("ContentHasNoFinalizers", "All content-preserving finalizers finished"),
}
Contents = dict[Resource, Sequence[Object]]


class NamespaceDeleter(Controller[str]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._terminating: set[str] = set()
        self._awaited: dict[Resource, Cancel] = {}
        """Watches on the kinds that hold up a namespace. They end with the last terminating one."""

    def watches(self) -> Iterable[Watch[str]]:
        yield Watch(NAMESPACES, self._namespace_changed)

    def _namespace_changed(self, old: Object | None, new: Object | None) -> Iterable[str]:
        name = meta.name(new or old or {})
        if new and meta.is_deleting(new) and FINALIZER in new["spec"].get("finalizers", ()):
            self._terminating.add(name)
            return [name]
        self._terminating.discard(name)
        while self._awaited and not self._terminating:
            self._awaited.popitem()[1]()
        return ()

    def _content_changed(self, old: Object | None, new: Object | None) -> Iterable[str]:
        return self._terminating & {meta.namespace(new or old or {})}

    async def reconcile(self, key: str) -> None:
        if key not in self._terminating:
            return
        # Pods go first, so that none runs on without its network policies or secrets.
        resources = [PODS]
        refusals = await self._delete_all(resources, key)
        if not self.client.list(PODS, key):
            resources = [resource for resource in self.client.served() if resource.namespaced]
            refusals = await self._delete_all(resources, key)
        left = {resource: objects for resource in resources if (objects := self.client.list(resource, key))}
        for resource in left:
            if resource not in self._awaited:
                self._awaited[resource] = self.context.worker.watch(Watch(resource, self._content_changed))
        if namespace := self.client.find(NAMESPACES, ObjectKey("", key)):
            # Upstream says what is left only once the pods have gone.
            namespace = await self._report(namespace, _problems({} if PODS in left else left, refusals))
            if not left:
                others = [name for name in namespace["spec"].get("finalizers", ()) if name != FINALIZER]
                await self.client.update(NAMESPACES, with_spec(namespace, finalizers=others), "finalize")
        if refusals:
            raise refusals[0]
        await pace(sum(map(len, left.values())))

    async def _delete_all(self, resources: list[Resource], namespace: str) -> list[StatusError]:
        """Returns the first refusal of each kind."""
        refusals = []
        for resource in resources:
            try:
                for obj in self.client.list(resource, namespace):
                    if not meta.is_deleting(obj):
                        await self._delete(resource, obj)
            except StatusError as error:
                refusals.append(error)
        return refusals

    async def _delete(self, resource: Resource, obj: Object) -> None:
        await self.client.delete(resource, meta.key(obj), propagation=Propagation.BACKGROUND)
        if resource == PODS:
            self.journal.record("namespace-controller", "deleted", obj, "Its namespace was deleted.", cause="namespace")

    async def _report(self, namespace: Object, problems: dict[str, tuple[str, str]]) -> Object:
        current = conditions.of(namespace)
        for name, (reason, message) in (ALL_CLEAR | problems).items():
            condition: Condition = {"type": name, "status": str(name in problems), "reason": reason, "message": message}
            current = conditions.updated(current, condition, self.clock.timestamp())
        return await write_status(self.client, NAMESPACES, namespace, namespace["status"] | {"conditions": current})


def _problems(left: Contents, refusals: list[StatusError]) -> dict[str, tuple[str, str]]:
    """The reason and message of each condition that is true."""
    problems = {}
    if refusals:
        message = f"Failed to delete all resource types, {len(refusals)} remaining: {_listed(map(str, refusals))}"
        problems["NamespaceDeletionContentFailure"] = ("ContentDeletionFailed", message)
    if left:
        kinds = _listed(f"{r.plural}.{r.group} has {len(objects)} resource instances" for r, objects in left.items())
        problems["NamespaceContentRemaining"] = ("SomeResourcesRemain", f"Some resources are remaining: {kinds}")
    if held := Counter(name for objects in left.values() for obj in objects for name in meta.finalizers(obj)):
        names = _listed(f"{name} in {count} resource instances" for name, count in held.items())
        message = f"Some content in the namespace has finalizers remaining: {names}"
        problems["NamespaceFinalizersRemaining"] = ("SomeFinalizersRemain", message)
    return problems


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(sorted(parts))
