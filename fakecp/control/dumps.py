"""Whole clusters as lists of objects. A loaded object keeps its status, UID and place, and meets no admission."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fakecp.api import meta
from fakecp.api.errors import StatusError, UsageError
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CRDS, NAMESPACES, NODES, PODS, PRIORITY_CLASSES, SERVICE_ACCOUNTS, Resource
from fakecp.control import progress
from fakecp.control.plane import ControlPlane
from fakecp.domain import pods
from fakecp.registry.served import Served
from fakecp.storage.snapshot import Snapshot
from fakecp.storage.store import Write

Identity = tuple[str, ObjectKey]


def export(plane: ControlPlane) -> list[Object]:
    collections = sorted(served.collection for served in plane.catalog.stored())
    return [record.object for name in collections for record in plane.store.collection(name).list()]


async def load_file(plane: ControlPlane, path: Path) -> None:
    from fakecp.files import manifests

    if path.is_file() and (megabytes := path.stat().st_size // 10**6):
        progress.tell(f"reading {megabytes} MB from {path}")
    if not (objects := manifests.load(path)):
        raise UsageError(f"{path} holds no objects: did the command that made it fail?")
    try:
        await load(plane, objects)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


async def load(plane: ControlPlane, objects: Sequence[Object]) -> list[str]:
    """All of the objects or none. Returns what had to be made up because they refer to it."""
    before = Snapshot(plane.store)
    try:
        # No controller runs between the two commits, so none sees half of the dump.
        _commit(plane, await _decode(plane, [obj for obj in objects if obj["kind"] == CRDS.kind]))
        loaded = await _decode(plane, [obj for obj in objects if obj["kind"] != CRDS.kind])
        _check_placements(plane, loaded)
    except UsageError:
        before.restore()
        raise
    finally:
        before.discard()
    missing = {(each.name, meta.key(obj)): obj for each, obj in _referred_to(loaded)}
    made_up = [obj for (name, key), obj in missing.items() if not _exists(plane, loaded, name, key)]
    loaded = await _decode(plane, made_up) | loaded
    _excuse_absent_owners(plane, loaded)
    _commit(plane, loaded)
    return [f"{obj['kind']} {meta.key(obj)}" for obj in made_up]


async def _decode(plane: ControlPlane, objects: Sequence[Object]) -> dict[Identity, Object]:
    kinds = {kind: plane.catalog.find_kind(*kind) for kind in {(obj["apiVersion"], obj["kind"]) for obj in objects}}
    if unknown := sorted(f"{kind} ({version})" for (version, kind), served in kinds.items() if served is None):
        raise UsageError(f"the dump holds kinds that are not served, and no CRD for them: {', '.join(unknown)}")
    decoded = {}
    for obj in progress.counted(objects, "loading objects"):
        served = kinds[obj["apiVersion"], obj["kind"]]
        assert served is not None
        try:
            stored = await served.conversion.to_stored(_as_stored(plane, served, obj))
        except (StatusError, ValueError) as error:
            raise UsageError(f"{obj['kind']} {meta.dig(obj, 'metadata', 'name')!r}: {error}") from None
        decoded[served.collection, meta.key(stored)] = stored
    return decoded


def _as_stored(plane: ControlPlane, served: Served, given: Object) -> Object:
    obj = served.shape.decode(given)[0]
    served.strategy.default(obj)
    metadata = obj.setdefault("metadata", {})
    if "name" not in metadata or "list" not in served.verbs():
        raise ValueError("it has no name" if "name" not in metadata else "objects of this kind are not stored")
    meta.put(metadata, "namespace", served.resource.namespaced and metadata.get("namespace", "default"))
    if served.strategy.generation_follows or served.definition:
        metadata.setdefault("generation", 1)
    metadata["uid"] = metadata.get("uid") or plane.entropy.uid()
    metadata["creationTimestamp"] = metadata.get("creationTimestamp") or plane.clock.timestamp()
    return obj


def _exists(plane: ControlPlane, loaded: dict[Identity, Object], collection: str, key: ObjectKey) -> bool:
    return (collection, key) in loaded or plane.store.collection(collection).get(key) is not None


def _check_placements(plane: ControlPlane, loaded: dict[Identity, Object]) -> None:
    for (collection, key), obj in loaded.items():
        node = pods.node_name(obj) if collection == PODS.name else ""
        if node and not _exists(plane, loaded, NODES.name, ObjectKey("", node)):
            raise UsageError(f"pod {key} is on node {node!r}, which is neither in the dump nor in the cluster")


def _referred_to(loaded: dict[Identity, Object]) -> Iterator[tuple[Resource, Object]]:
    """What has to exist for the objects to stay, and for a pod to be replaced by one like it."""

    def plain(resource: Resource, key: ObjectKey, **more: object) -> tuple[Resource, Object]:
        head = {"apiVersion": resource.api_version, "kind": resource.kind}
        return resource, head | {"metadata": key._asdict(), **more}

    for (collection, key), obj in loaded.items():
        if key.namespace:
            home = {"spec": {"finalizers": ["kubernetes"]}, "status": {"phase": "Active"}}
            yield plain(NAMESPACES, ObjectKey("", key.namespace), **home)
        if collection == PODS.name:
            yield plain(SERVICE_ACCOUNTS, ObjectKey(key.namespace, obj["spec"].get("serviceAccountName", "default")))
            if name := obj["spec"].get("priorityClassName"):
                yield plain(PRIORITY_CLASSES, ObjectKey("", name), value=pods.priority(obj))


def _excuse_absent_owners(plane: ControlPlane, loaded: dict[Identity, Object]) -> None:
    """A dump seldom holds every owner, and garbage collection would take the dependents of the others."""
    present = {meta.uid(obj) for obj in (*loaded.values(), *export(plane))}
    for obj in loaded.values():
        if absent := [owner["uid"] for owner in meta.owners(obj) if owner["uid"] not in present]:
            obj["metadata"].setdefault("annotations", {})[meta.ABSENT_OWNERS] = ",".join(absent)


def _commit(plane: ControlPlane, loaded: dict[Identity, Object]) -> None:
    writes = []
    for (collection, key), obj in loaded.items():
        current = plane.store.collection(collection).get(key)
        if current and meta.uid(current.object) != meta.uid(obj):
            # No client expects an update to change a UID.
            writes.append(Write(collection, current.object, deleted=True))
        writes.append(Write(collection, obj))
    plane.store.commit(writes)
