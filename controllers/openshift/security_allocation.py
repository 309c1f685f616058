import math
from collections.abc import Iterable

from fakecp.api import meta
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import NAMESPACES
from fakecp.openshift import MCS, SUPPLEMENTAL_GROUPS, UID_RANGE
from fakecp.sdk.controller import Context, Controller, Watch, itself

FIRST_UID, BLOCK_SIZE, BLOCKS = 1_000_000_000, 10_000, 100_000
LABELS_PER_BLOCK = 5


def by_uid_range(namespace: Object) -> Iterable[str]:
    return (meta.annotations(namespace).get(UID_RANGE, ""),)


class SecurityAllocation(Controller[ObjectKey]):
    """Give each namespace a block of UIDs and an SELinux level of its own."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._next_block = 0

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(NAMESPACES, itself)

    async def reconcile(self, key: ObjectKey) -> None:
        namespace = self.client.find(NAMESPACES, key)
        if namespace is None or UID_RANGE in meta.annotations(namespace):
            return
        while self.client.indexed(NAMESPACES, by_uid_range, uids := _uids(self._next_block)):
            self._next_block = (self._next_block + 1) % BLOCKS
        allocated = {UID_RANGE: uids, SUPPLEMENTAL_GROUPS: uids, MCS: _level(self._next_block * LABELS_PER_BLOCK)}
        await self.client.patch(NAMESPACES, key, {"metadata": {"annotations": allocated | meta.annotations(namespace)}})


def _uids(block: int) -> str:
    return f"{FIRST_UID + block * BLOCK_SIZE}/{BLOCK_SIZE}"


def _level(offset: int) -> str:
    """The pairs of categories in order: c1,c0 then c2,c0 then c2,c1."""
    high = (1 + math.isqrt(1 + 8 * offset)) // 2
    return f"s0:c{high},c{offset - high * (high - 1) // 2}"
