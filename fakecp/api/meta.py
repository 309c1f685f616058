"""Objects, their keys, and what their metadata says.

An object is a plain JSON dict. Once stored it is shared and must never be changed: `clone` it first.
"""

from typing import Any, NamedTuple, TypedDict, TypeVar

import orjson

Object = dict[str, Any]
T = TypeVar("T")

ABSENT_OWNERS = "fakecp.test/absent-owners"
"""Annotates a loaded object with the UIDs of those owners that its dump did not hold."""


class _Owner(TypedDict):
    apiVersion: str
    kind: str
    name: str
    uid: str


class OwnerReference(_Owner, total=False):
    controller: bool
    blockOwnerDeletion: bool


class Metadata(TypedDict, total=False):
    name: str
    generateName: str
    namespace: str
    selfLink: str
    uid: str
    resourceVersion: str
    generation: int
    creationTimestamp: str | None
    deletionTimestamp: str
    deletionGracePeriodSeconds: int
    labels: dict[str, str]
    annotations: dict[str, str]
    ownerReferences: list[OwnerReference]
    finalizers: list[str]
    managedFields: list[Object]


class ObjectKey(NamedTuple):
    """The namespace is empty for a cluster-scoped object."""

    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


def clone(value: T) -> T:
    copied: T = orjson.loads(orjson.dumps(value))
    return copied


def dig(value: Any, *path: str) -> Any:
    """Follow keys through nested objects; what is absent reads as None."""
    for step in path:
        if not isinstance(value, dict):
            return None
        value = value.get(step)
    return value


def of(obj: Object) -> Metadata:
    metadata: Metadata = obj["metadata"]
    return metadata


# These are the most called functions of all, so they do not go through `of`.


def key(obj: Object) -> ObjectKey:
    metadata = obj["metadata"]
    return tuple.__new__(ObjectKey, (metadata.get("namespace", ""), metadata.get("name", "")))


def name(obj: Object) -> str:
    metadata: Metadata = obj["metadata"]
    return metadata.get("name", "")


def namespace(obj: Object) -> str:
    metadata: Metadata = obj["metadata"]
    return metadata.get("namespace", "")


def uid(obj: Object) -> str:
    metadata: Metadata = obj["metadata"]
    return metadata.get("uid", "")


def labels(obj: Object) -> dict[str, str]:
    metadata: Metadata = obj["metadata"]
    return metadata.get("labels") or {}


def annotations(obj: Object) -> dict[str, str]:
    metadata: Metadata = obj["metadata"]
    return metadata.get("annotations") or {}


def finalizers(obj: Object) -> list[str]:
    metadata: Metadata = obj["metadata"]
    return metadata.get("finalizers") or []


def owners(obj: Object) -> list[OwnerReference]:
    metadata: Metadata = obj["metadata"]
    return metadata.get("ownerReferences") or []


def is_deleting(obj: Object) -> bool:
    return "deletionTimestamp" in obj["metadata"]


def controller_of(obj: Object) -> OwnerReference | None:
    for owner in owners(obj):
        if owner.get("controller"):
            return owner
    return None


def controller_uid(obj: Object) -> str | None:
    owner = controller_of(obj)
    return owner["uid"] if owner else None


def owner_reference(owner: Object, *, controller: bool = True) -> OwnerReference:
    reference = OwnerReference(apiVersion=owner["apiVersion"], kind=owner["kind"], name=name(owner), uid=uid(owner))
    return {**reference, "controller": True, "blockOwnerDeletion": True} if controller else reference


def with_metadata(obj: Object, **changes: Any) -> Object:
    """A shallow copy with some metadata replaced; None removes an entry."""
    metadata = {field: value for field, value in (obj["metadata"] | changes).items() if value is not None}
    return obj | {"metadata": metadata}


def put(target: Object, field: str, value: Any) -> None:
    """Set a field as Go's omitempty would: an empty value removes it."""
    if value:
        target[field] = value
    else:
        target.pop(field, None)


def carry_over(source: Object, target: Object, *fields: str) -> None:
    """Make these fields of the target what they are in the source, absence included."""
    for field in fields:
        if field in source:
            target[field] = source[field]
        else:
            target.pop(field, None)
