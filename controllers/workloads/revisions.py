"""Hashes of pod templates, and the ControllerRevisions in which StatefulSets and DaemonSets keep their history."""

import zlib
from collections.abc import Collection
from typing import NamedTuple

import orjson

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CONTROLLER_REVISIONS
from fakecp.sdk.entropy import NAME_ALPHABET
from fakecp.sdk.protocols import Client

REVISION_LABEL = "controller-revision-hash"
MAX_NAME_PREFIX = 223


def template_hash(template: Object, collisions: int) -> str:
    """Spelled like upstream's. The value differs, since that one hashes a dump of Go structs."""
    number = zlib.crc32(orjson.dumps(template, option=orjson.OPT_SORT_KEYS), collisions)
    return "".join(NAME_ALPHABET[ord(digit) % len(NAME_ALPHABET)] for digit in str(number))


def template_of(revision: Object) -> Object:
    template = meta.dig(revision, "data", "spec", "template") or {}
    return {name: value for name, value in template.items() if name != "$patch"}


class History(NamedTuple):
    revisions: list[Object]
    """Oldest first. The last one has the owner's present template."""
    collisions: int

    @property
    def latest(self) -> Object:
        return self.revisions[-1]

    async def truncate(self, client: Client, in_use: Collection[str], limit: int) -> None:
        unused = [revision for revision in self.revisions[:-1] if meta.name(revision) not in in_use]
        for revision in unused[: max(len(unused) - limit, 0)]:
            await client.delete(CONTROLLER_REVISIONS, meta.key(revision))


async def record(client: Client, owner: Object, claimed: list[Object], hash_label: str) -> History:
    """Make the owner's template the latest revision: a new one, or an old one that comes round again."""
    template, collisions = owner["spec"]["template"], owner["status"].get("collisionCount", 0)
    revisions = sorted(claimed, key=lambda revision: revision["revision"])
    same = next((revision for revision in reversed(revisions) if template_of(revision) == template), None)
    number = revisions[-1]["revision"] + 1 if revisions else 1
    if same is None:
        # One that has been released still has the name, and serves as it is.
        while (taken := client.find(CONTROLLER_REVISIONS, _key(owner, collisions))) and template_of(taken) != template:
            collisions += 1
        wanted = _revision(owner, collisions, number, hash_label)
        revisions.append(taken or await client.create(CONTROLLER_REVISIONS, wanted))
    elif same is not revisions[-1]:
        revisions.remove(same)
        revisions.append(await client.update(CONTROLLER_REVISIONS, same | {"revision": number}))
    return History(revisions, collisions)


def _key(owner: Object, collisions: int) -> ObjectKey:
    digest = template_hash(owner["spec"]["template"], collisions)
    return ObjectKey(meta.namespace(owner), f"{meta.name(owner)[:MAX_NAME_PREFIX]}-{digest}")


def _revision(owner: Object, collisions: int, number: int, hash_label: str) -> Object:
    template = owner["spec"]["template"]
    metadata = _key(owner, collisions)._asdict() | {
        "labels": meta.labels(template) | {hash_label: template_hash(template, collisions)},
        "annotations": meta.annotations(owner),
        "ownerReferences": [meta.owner_reference(owner)],
    }
    # `kubectl rollout undo` compares these bytes with a patch of its own, whose keys are sorted.
    patch = orjson.dumps({"spec": {"template": template | {"$patch": "replace"}}}, option=orjson.OPT_SORT_KEYS)
    return {"metadata": metadata, "data": orjson.loads(patch), "revision": number}
