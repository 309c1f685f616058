"""What happens when a bound claim asks for more."""

from collections.abc import Iterable

from fakecp.api import conditions, meta, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import PERSISTENT_VOLUME_CLAIMS as CLAIMS
from fakecp.api.resources import PERSISTENT_VOLUMES as VOLUMES
from fakecp.controllers.core.reconciling import with_spec, write_status
from fakecp.controllers.volumes import csi, matching
from fakecp.sdk.controller import Controller, Watch
from fakecp.sdk.events import EventRecorder
from fakecp.sdk.protocols import Client

_AWAITS_POD = "Waiting for user to (re-)start a pod to finish file system resize of volume on node."


def wants_more(claim: Object) -> bool:
    held = quantity.parse(claim["status"].get("capacity", {}).get("storage", "0")).value
    return claim["status"].get("phase") == "Bound" and matching.request(claim) > held


class Expander(Controller[ObjectKey]):
    """Upstream's. It grows nothing itself, and only says who has to."""

    def watches(self) -> Iterable[Watch[ObjectKey]]:
        yield Watch(CLAIMS, self._if_raised)

    def _if_raised(self, old: Object | None, new: Object | None) -> Iterable[ObjectKey]:
        raised = new and wants_more(new) and (old is None or matching.request(new) > matching.request(old))
        return [meta.key(new)] if new and raised else []

    async def reconcile(self, key: ObjectKey) -> None:
        if claim := self.client.find(CLAIMS, key):
            await self.events.normal(
                claim, "ExternalExpanding", "waiting for an external controller to expand this PVC"
            )


async def resize(client: Client, events: EventRecorder, claim: Object, volume: Object, now: str) -> None:
    """The part of an external resizer. A file system on a CSI volume is then left to the kubelet."""
    capacity = {"storage": claim["spec"]["resources"]["requests"]["storage"]}
    grows = matching.size(volume) < matching.request(claim)
    if not grows and csi.awaits_node(claim):
        return
    await events.normal(claim, "Resizing", f"External resizer is resizing volume {meta.name(volume)}")
    if grows:
        volume = await client.update(VOLUMES, with_spec(volume, capacity=capacity))
    status = claim["status"] | {"allocatedResources": capacity}
    if "csi" not in volume["spec"] or volume["spec"]["volumeMode"] == "Block":
        await write_status(client, CLAIMS, claim, status | {"capacity": volume["spec"]["capacity"]})
        await events.normal(claim, "VolumeResizeSuccessful", "Resize volume succeeded")
        return
    pending: conditions.Condition = {"type": csi.AWAITS_NODE, "status": "True", "message": _AWAITS_POD}
    status["conditions"] = conditions.updated(conditions.of(claim), pending, now)
    await write_status(client, CLAIMS, claim, status | {"allocatedResourceStatuses": {"storage": "NodeResizePending"}})
    await events.normal(claim, "FileSystemResizeRequired", "Require file system resize of volume on node")
