"""VolumeBinding, and the order of the other filters on volumes: a pod goes only where its claims can be had."""

from collections.abc import Iterator

from fakecp.api import labels, meta, quantity
from fakecp.api.meta import Object, ObjectKey
from fakecp.api.resources import CSI_DRIVERS, PERSISTENT_VOLUME_CLAIMS, PERSISTENT_VOLUMES, STORAGE_CLASSES, Resource
from fakecp.controllers.scheduler import volume_limits
from fakecp.controllers.scheduler.refusal import NoNodeCanFit, Refusal
from fakecp.controllers.scheduler.state import ClusterState, NodeInfo, PodInfo
from fakecp.controllers.volumes import matching
from fakecp.domain import placement
from fakecp.sdk.events import reference
from fakecp.sdk.protocols import Client

CAPACITIES = Resource("storage.k8s.io", "v1", "csistoragecapacities", "CSIStorageCapacity")
WATCHED = (
    PERSISTENT_VOLUME_CLAIMS,
    PERSISTENT_VOLUMES,
    STORAGE_CLASSES,
    CSI_DRIVERS,
    CAPACITIES,
    volume_limits.CSI_NODES,
)
NO_PROVISIONER = "kubernetes.io/no-provisioner"
IN_USE = (
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
)
NO_VOLUME = "node(s) didn't find available persistent volumes to bind"

Plan = list[tuple[Object, Object | None]]
"""Each waiting claim with an existing volume, or with None for a new one."""


class Volumes:
    def __init__(self, pod: PodInfo, state: ClusterState, client: Client) -> None:
        self._pod, self._client = pod.pod, client
        self._disks = volume_limits.inline_disks(pod.pod)
        self._claims = list(self._claims_of(pod.pod))
        self.waiting = sorted((claim for claim in self._claims if not _is_bound(claim)), key=matching.request)
        """Claims that get a volume only once the pod has a node."""
        for claim in self.waiting:
            if (
                "volumeName" in claim["spec"]
                or self._class_of(claim).get("volumeBindingMode") != "WaitForFirstConsumer"
            ):
                raise NoNodeCanFit("pod has unbound immediate PersistentVolumeClaims")
        self._bound = [self._volume_of(claim) for claim in self._claims if _is_bound(claim)]
        exclusive = {meta.key(claim) for claim in self._claims if "ReadWriteOncePod" in claim["spec"]["accessModes"]}
        self._in_use = bool(exclusive) and any(
            not exclusive.isdisjoint(matching.claims_of(other.pod)) for other, _ in state.placed.values()
        )
        self.may_refuse = bool(self._claims or self._disks)

    def refusal(self, node: NodeInfo) -> Refusal | None:
        if self._disks and volume_limits.disks_collide(self._disks, node):
            return Refusal(("node(s) had no available disk",), resolvable=True)
        if not self._claims:
            return None
        if self._in_use:
            return Refusal((IN_USE,), resolvable=True)
        if volume_limits.exceeds_count(self._pod, node, self._client):
            return Refusal(("node(s) exceed max volume count",), resolvable=True)
        reasons = [plan] if isinstance(plan := self._plan(node), str) else []
        if not all(_reachable(volume, node) for volume in self._bound):
            reasons.append("node(s) didn't match PersistentVolume's node affinity")
        if not reasons and not all(volume_limits.is_in_zone(volume, node) for volume in self._bound):
            reasons.append("node(s) had no available volume zone")
        return Refusal(tuple(reasons)) if reasons else None

    async def request(self, node: NodeInfo) -> None:
        """Reserve a volume for each waiting claim, or ask for one to be made. The volume controller does the rest."""
        for claim, volume in () if isinstance(plan := self._plan(node), str) else plan:
            if volume is None and matching.SELECTED_NODE not in meta.annotations(claim):
                patch = {"metadata": {"annotations": {matching.SELECTED_NODE: node.name}}}
                await self._client.patch(PERSISTENT_VOLUME_CLAIMS, meta.key(claim), patch)
            elif volume and "claimRef" not in volume["spec"]:
                annotations = meta.annotations(volume) | {matching.BOUND_BY_CONTROLLER: "yes"}
                reserved = volume | {"spec": volume["spec"] | {"claimRef": reference(claim)}}
                await self._client.update(PERSISTENT_VOLUMES, meta.with_metadata(reserved, annotations=annotations))

    def _claims_of(self, pod: Object) -> Iterator[Object]:
        for volume_name, key in matching.claims_by_volume(pod).items():
            ephemeral = any("ephemeral" in each and each["name"] == volume_name for each in pod["spec"]["volumes"])
            claim, named = self._client.find(PERSISTENT_VOLUME_CLAIMS, key), f'persistentvolumeclaim "{key.name}"'
            if claim is None and ephemeral:
                raise NoNodeCanFit(f"waiting for ephemeral volume controller to create the {named}")
            if claim is None:
                raise NoNodeCanFit(f"{named} not found")
            if claim["status"].get("phase") == "Lost":
                raise NoNodeCanFit(
                    f'{named} bound to non-existent persistentvolume "{claim["spec"].get("volumeName", "")}"'
                )
            if meta.is_deleting(claim):
                raise NoNodeCanFit(f"{named} is being deleted")
            if ephemeral and meta.controller_uid(claim) != meta.uid(pod):
                raise NoNodeCanFit(f"PVC {key} was not created for pod {meta.key(pod)} (pod is not owner)")
            yield claim

    def _volume_of(self, claim: Object) -> Object:
        name = claim["spec"]["volumeName"]
        if volume := self._client.find(PERSISTENT_VOLUMES, ObjectKey("", name)):
            return volume
        raise NoNodeCanFit(f'persistentvolume "{name}" not found')

    def _class_of(self, claim: Object) -> Object:
        return self._client.find(STORAGE_CLASSES, ObjectKey("", matching.class_name(claim))) or {}

    def _plan(self, node: NodeInfo) -> Plan | str:
        """Or why there is none."""
        plan: Plan = []
        for claim in self.waiting:
            named = self._client.indexed(PERSISTENT_VOLUMES, matching.by_claim, str(meta.key(claim)))
            reserved = [
                each for each in named if matching.is_reserved_for(each, claim) and matching.could_hold(each, claim)
            ]
            taken = [volume for _, volume in plan]
            fitting = [
                each for each in reserved or self._free_for(claim) if each not in taken and _reachable(each, node)
            ]
            if not fitting and (reserved or not self._can_provision(claim, node)):
                return NO_VOLUME
            if not fitting and not self._has_room(claim, node):
                return "node(s) did not have enough free storage"
            plan.append((claim, min(fitting, key=matching.size, default=None)))
        return plan

    def _free_for(self, claim: Object) -> list[Object]:
        if matching.SELECTED_NODE in meta.annotations(claim):
            return []
        free = self._client.indexed(PERSISTENT_VOLUMES, matching.by_claim, "")
        return [each for each in free if each["status"].get("phase") == "Available" and matching.suits(each, claim)]

    def _can_provision(self, claim: Object, node: NodeInfo) -> bool:
        storage_class = self._class_of(claim)
        return (
            storage_class["provisioner"] != NO_PROVISIONER
            and meta.annotations(claim).get(matching.SELECTED_NODE, node.name) == node.name
            and any(
                all(node.labels.get(rule["key"]) in rule["values"] for rule in term.get("matchLabelExpressions", ()))
                for term in storage_class.get("allowedTopologies", [{}])
            )
        )

    def _has_room(self, claim: Object, node: NodeInfo) -> bool:
        storage_class = self._class_of(claim)
        driver = self._client.find(CSI_DRIVERS, ObjectKey("", storage_class["provisioner"]))
        return not meta.dig(driver, "spec", "storageCapacity") or any(
            each["storageClassName"] == meta.name(storage_class)
            and labels.from_object(each.get("nodeTopology")).matches(node.labels)
            and quantity.parse(each.get("maximumVolumeSize") or each.get("capacity") or "0").value
            >= matching.request(claim)
            for each in self._client.list(CAPACITIES)
        )


def _is_bound(claim: Object) -> bool:
    return "volumeName" in claim["spec"] and matching.BIND_COMPLETED in meta.annotations(claim)


def _reachable(volume: Object, node: NodeInfo) -> bool:
    terms = meta.dig(volume, "spec", "nodeAffinity", "required", "nodeSelectorTerms")
    return terms is None or any(placement.term_matches(term, node.node) for term in terms)
