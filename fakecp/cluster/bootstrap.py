"""The objects of a new cluster."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fakecp.api import conditions, meta
from fakecp.api.errors import AlreadyExists, StatusError, UsageError
from fakecp.api.field import quote
from fakecp.api.meta import Object
from fakecp.api.resources import CLUSTER_ROLES
from fakecp.registry.served import Served
from fakecp.schema import builtin
from fakecp.schema.decode import DecodeError
from fakecp.storage.store import Write

if TYPE_CHECKING:
    from fakecp.cluster.plane import ControlPlane


def upstream_objects() -> list[Object]:
    """What kube-apiserver makes for itself."""
    return [obj for objects in builtin.read_table("bootstrap").values() for obj in objects]


def cluster_role(name: str, rules: list[Object]) -> Object:
    return {"apiVersion": CLUSTER_ROLES.api_version, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}


def cluster_role_binding(name: str, role: str, subject: Object) -> Object:
    return {
        "apiVersion": CLUSTER_ROLES.api_version,
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"apiGroup": CLUSTER_ROLES.group, "kind": "ClusterRole", "name": role},
        "subjects": [subject],
    }


def group(name: str) -> Object:
    return {"apiGroup": CLUSTER_ROLES.group, "kind": "Group", "name": name}


def plant(plane: ControlPlane, objects: Iterable[Object]) -> None:
    """Store objects that are already in their final form, in one transaction and without any check."""
    now, writes = plane.clock.timestamp(), []
    for obj in objects:
        for condition in conditions.of(obj):
            condition["lastTransitionTime"] = now
        stamped = meta.with_metadata(obj, uid=plane.entropy.uid(), creationTimestamp=now)
        writes.append(Write(_served(plane, obj).resource.name, stamped))
    plane.store.commit(writes)


async def apply(plane: ControlPlane, objects: Iterable[Object]) -> None:
    """Create or update objects through the whole request pipeline."""
    for obj in objects:
        resource, name = _served(plane, obj).resource, meta.dig(obj, "metadata", "name") or ""
        namespace = (meta.dig(obj, "metadata", "namespace") or "default") if resource.namespaced else None
        placed = meta.with_metadata(obj | {"metadata": obj.get("metadata") or {}}, namespace=namespace)
        try:
            try:
                await plane.client.create(resource, placed)
            except AlreadyExists:
                await plane.client.patch(resource, meta.key(placed), placed)
        except StatusError as error:
            raise UsageError(f"{obj['kind']} {name!r} was refused: {error}") from None
        if obj["kind"] == "Namespace":
            # Its default service account has to be there before its pods.
            await plane.manager.settle(None)


async def apply_files(plane: ControlPlane, paths: Sequence[Path]) -> None:
    """As kubectl does, this refuses a field that the kind does not have."""
    from fakecp import manifests

    for file, obj in manifests.with_their_files(paths):
        try:
            _check_fields(plane, obj)
            await apply(plane, [obj])
        except UsageError as error:
            raise UsageError(f"{file}: {error}") from None


def _check_fields(plane: ControlPlane, obj: Object) -> None:
    try:
        problems = [f"unknown field {quote(path)}" for path in _served(plane, obj).shape.decode(obj)[1]]
    except DecodeError as error:
        problems = [str(error)]
    if problems:
        raise UsageError(f"{obj['kind']} {meta.dig(obj, 'metadata', 'name') or ''!r}: {', '.join(problems)}")


def _served(plane: ControlPlane, obj: Object) -> Served:
    served = plane.catalog.find_kind(obj["apiVersion"], obj["kind"])
    if served is None:
        raise UsageError(f'no matches for kind "{obj["kind"]}" in version "{obj["apiVersion"]}"')
    return served
